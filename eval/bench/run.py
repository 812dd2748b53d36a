"""How close a run of slow tools comes to its critical path, with the journal on disk."""

import asyncio
import importlib.util
import random
import statistics
import tempfile
import time

import tooldeps

REPEATS = 3
TARGET_PERCENT = 10

Shape = dict[str, tuple[float, list[str]]]  # step -> its seconds and its parents, parents first


def get_slowly(seconds: float, inputs: list[float]) -> float:
    """A blocking tool, as most are. Returns the length of the longest chain that ends in it."""
    time.sleep(seconds)
    return seconds + max(inputs, default=0)


def send_slowly(seconds: float, inputs: list[float]) -> float:
    """A write, which waits for the journal to reach the disk."""
    return get_slowly(seconds, inputs)


TOOLS = [get_slowly, send_slowly]


def chain() -> Shape:
    return {f"s{n}": (0.2, [f"s{n - 1}"] if n else []) for n in range(10)}


def uneven() -> Shape:
    """Two chains that take twice as long when they are run layer by layer."""
    slow_first = {"a1": (1.0, []), "a2": (0.1, ["a1"])}
    slow_last = {"b1": (0.1, []), "b2": (1.0, ["b1"])}
    return {**slow_first, **slow_last, "end": (0.1, ["a2", "b2"])}


def wide() -> Shape:
    middle = {f"s{n}": (0.5, ["start"]) for n in range(32)}
    return {"start": (0.5, []), **middle, "end": (0.5, list(middle))}


def tangled() -> Shape:
    chance = random.Random(7)
    shape: Shape = {}
    for n in range(40):
        parents = chance.sample(list(shape), min(len(shape), chance.randint(0, 3)))
        shape[f"s{n}"] = (chance.uniform(0.1, 0.5), parents)
    return shape


def plan_of(shape: Shape, tool: str) -> tooldeps.Plan:
    steps = [
        {
            "id": name,
            "tool": tool,
            "arguments": {
                "seconds": seconds,
                "inputs": [{"$from": p, "path": "$"} for p in parents],
            },
        }
        for name, (seconds, parents) in shape.items()
    ]
    return tooldeps.Plan.from_dict({"steps": steps})


def measure(shape: Shape, store: str, tool: str) -> tuple[float, float]:
    """Return the critical path and the time taken, in seconds."""
    graph, invoker = tooldeps.function_graph(TOOLS), tooldeps.PythonInvoker(TOOLS)
    with tempfile.TemporaryDirectory() as folder:
        runs = tooldeps.Runs(store + folder)
        runner = tooldeps.Runner(graph, invoker, runs=runs, yes=True, concurrency=len(shape))
        plan = plan_of(shape, tool)
        start = time.perf_counter()
        run = asyncio.run(runner.run(plan))
        taken = time.perf_counter() - start
    if run.status != "success":
        raise SystemExit(f"the run ended as {run.status}")
    return max(run.results.values()), taken


def main() -> None:
    columns = {"reads": ("", "get_slowly"), "writes": ("", "send_slowly")}
    if importlib.util.find_spec("lmdb"):
        columns["LMDB writes"] = ("lmdb:", "send_slowly")
    print(f"Time over the critical path, median of {REPEATS} runs (target: {TARGET_PERCENT}%)")
    heads = "".join(f"{name:>13}" for name in columns)
    print(f"{'plan':<9}{'steps':>6}{'in turn':>9}{'path':>8}{heads}")
    for make in (chain, uneven, wide, tangled):
        shape, cells = make(), ""
        for store, tool in columns.values():
            paths, times = zip(*(measure(shape, store, tool) for _ in range(REPEATS)), strict=True)
            cells += f"{statistics.median(times) / paths[0] - 1:>13.1%}"
        in_turn = sum(seconds for seconds, _ in shape.values())
        print(f"{make.__name__:<9}{len(shape):>6}{in_turn:>8.2f}s{paths[0]:>7.2f}s{cells}")


if __name__ == "__main__":
    main()
