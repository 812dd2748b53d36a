"""CPU time of `--traces` and of finding flows, as one conversation grows."""

import json
import tempfile
import time
from pathlib import Path

from tooldeps.conversations.recorded import read_recordings
from tooldeps.evaluate.flows import arguments_of
from tooldeps.evidence.traces import match_traces
from tooldeps.sources import parse_catalog

NEEDS = {"list_orders": "cursor", "get_order": "order_id"}
TOOLS = [{"name": n, "inputSchema": {"properties": {key: {}}}} for n, key in NEEDS.items()]


def calls(count: int) -> list[dict]:
    made = []
    for page in range(count // 2):
        orders = [{"id": f"ord_{page}x{n:04}", "state": "open"} for n in range(10)]
        made.append({"tool": "list_orders", "arguments": {}, "result": {"orders": orders}})
        made.append({"tool": "get_order", "arguments": {"order_id": orders[3]["id"]}, "result": {}})
    return made


def messages(count: int) -> list[dict]:
    made = []
    for number, call in enumerate(calls(count)):
        asked = {"id": f"c{number}", "name": call["tool"], "args": call["arguments"]}
        made.append({"role": "assistant", "tool_calls": [asked]})
        made.append({"role": "tool", "tool_call_id": asked["id"], "content": call["result"]})
    return made


def learn(path: Path) -> None:
    assert len(match_traces([path], parse_catalog(TOOLS, "shop").tools).evidence) == 1


def find_flows(path: Path) -> None:
    (conversation,) = read_recordings([path]).conversations
    assert sum(len(found) for _, found in arguments_of(conversation)) == len(conversation.calls) / 2


def main() -> None:
    print(f"{'':<28}{'1,000 calls':>12}{'10,000':>9}{'Ratio':>7}")
    cases = {
        "--traces, a log of calls": (learn, calls),
        "--traces, messages": (learn, messages),
        "eval's flows, messages": (find_flows, messages),
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "calls.jsonl")
        for name, (job, make) in cases.items():
            seconds = []
            for count in (10, 1000, 10_000):  # the first pays for the imports
                path.write_text("".join(json.dumps(line) + "\n" for line in make(count)))
                start = time.process_time()
                job(path)
                seconds.append(time.process_time() - start)
            _, short, long = seconds
            print(f"{name:<28}{short:>10.2f} s{long:>7.2f} s{long / short:>7.1f}")


if __name__ == "__main__":
    main()
