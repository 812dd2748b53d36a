"""CPU time of a guard's turn as a conversation grows, of one huge call, and its memory."""

import gc
import json
import random
import statistics
import time
import tracemalloc
from functools import partial

import tooldeps

WINDOW = 10  # turns on each side of the one that is reported
RUNS = 5
BOUND = 8 * 2**20


def tool(name: str, **inputs: dict[str, str]) -> dict[str, object]:
    schema = {"type": "object", "properties": inputs, "required": list(inputs)}
    return {"name": name, "description": name.replace("_", " "), "inputSchema": schema}


GRAPH = tooldeps.build(
    [
        tool("list_orders"),
        tool("cancel_order", order_id={"type": "string"}),
        tool("cancel_orders", order_ids={"type": "array"}),
    ]
)


def new_id(rng: random.Random) -> str:
    return f"ord_{rng.getrandbits(48):012x}"


def turn(guard: tooldeps.Guard, rng: random.Random) -> None:
    """A request, a list of ten records, a real id and an invented one."""
    orders = [
        {"id": new_id(rng), "total": rng.randrange(999), "note": f"Gift {rng.random()} for Ada"}
        for _ in range(10)
    ]
    guard.add_user(f"Cancel the order of day {rng.randrange(9999)}")
    guard.add_result("list_orders", {}, {"orders": orders})
    assert guard.check("cancel_order", {"order_id": orders[0]["id"]}).allowed
    assert not guard.check("cancel_order", {"order_id": new_id(rng)}).allowed


def seconds(work: partial[object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def turns() -> None:
    early, late = [], []
    for seed in range(RUNS):
        guard, rng = tooldeps.Guard(GRAPH), random.Random(seed)
        times = [seconds(partial(turn, guard, rng)) for _ in range(2000 + WINDOW)]
        early += times[20 - WINDOW : 20 + WINDOW]
        late += times[2000 - WINDOW :]
    first, last = statistics.median(early), statistics.median(late)
    print(f"Turn 20: {first * 1000:.2f} ms. Turn 2,000: {last * 1000:.2f} ms, {last / first:.2f}x")
    history = [{"orders": [{"id": new_id(rng)} for _ in range(10)]} for _ in range(2000)]
    again = seconds(partial(tooldeps.check, GRAPH, "cancel_order", {"order_id": "x1"}, history))
    print(f"`check`, which reads 2,000 turns of ids anew: {again * 1000:.0f} ms")


def one_call() -> None:
    print(f"{'Microseconds an id':<20} {'in JSON':>9} {'in text':>9} {'invented':>9}")
    for count in (6_000, 60_000):
        rng = random.Random(0)
        ids = [new_id(rng) for _ in range(count)]
        costs = []
        for result in ({"orders": [{"id": each} for each in ids]}, ", ".join(ids), []):
            history = [{"tool": "list_orders", "arguments": {}, "result": result}]
            call = partial(tooldeps.check, GRAPH, "cancel_orders", {"order_ids": ids}, history)
            costs.append(seconds(call) / count * 1e6)
        print(f"{count:<20,} " + " ".join(f"{cost:>9.0f}" for cost in costs))


def large_results() -> None:
    print(
        f"{'Seconds a megabyte':<20} {'as data':>9} {'as JSON':>9} {'as prose':>9} {'a check':>9}"
    )
    for megabytes in (1, 10, 100):
        rng = random.Random(0)
        orders = [
            {"id": new_id(rng), "note": f"Gift number {n} for Ada", "to": f"u{n % 97}@example.com"}
            for n in range(megabytes * 10_400)
        ]
        text = json.dumps({"orders": orders})
        prose = text.replace('"', "").replace("}, {", "\n").removeprefix("{")
        costs = []
        for result in ({"orders": orders}, text, prose):
            guard = tooldeps.Guard(GRAPH, max_bytes=None)
            costs.append(seconds(partial(guard.add_result, "list_orders", {}, result)))
        costs.append(seconds(partial(guard.check, "cancel_order", {"order_id": orders[0]["id"]})))
        print(f"{megabytes:<20} " + " ".join(f"{cost * 1e6 / len(text):>9.3f}" for cost in costs))


def memory() -> None:
    guard, rng = tooldeps.Guard(GRAPH, max_bytes=BOUND), random.Random(0)
    turn(guard, rng)
    tracemalloc.start()
    for _ in range(1000):
        turn(guard, rng)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(f"Peak memory of 1,000 turns, bound to {BOUND / 2**20:.0f} MiB: {peak / 2**20:.1f} MiB")


if __name__ == "__main__":
    gc.freeze()
    turns()
    one_call()
    large_results()
    memory()
