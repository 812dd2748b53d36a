"""Median time of one search on 1,296 loaded tools, beside graph-tool-call in the same run."""

import importlib.util
import json
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import tooldeps

SHARED = Path(__file__).resolve().parents[3] / "shared"
Searcher = Callable[[str], object]


def peer_search(graph: tooldeps.Graph) -> Searcher:
    from graph_tool_call import ToolGraph

    peer = ToolGraph()
    peer.ingest_mcp_tools(
        [
            {"name": slug, "description": tool.description, "inputSchema": tool.input_schema}
            for slug, tool in graph.tools.items()
        ]
    )
    return partial(peer.retrieve, top_k=10)


def seconds(call: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - start


def searchers_for(graph: tooldeps.Graph) -> dict[str, Searcher]:
    searchers: dict[str, Searcher] = {
        "tooldeps, no model": partial(tooldeps.search, graph, model=False)
    }
    try:
        tooldeps.search(graph, "load the model and the index", model=True)
        searchers["tooldeps, with the model"] = partial(tooldeps.search, graph, model=True)
    except tooldeps.TooldepsError as error:
        print(f"skipped the model: {error}")
    if importlib.util.find_spec("graph_tool_call"):
        searchers["graph-tool-call"] = peer_search(graph)
    else:
        print("skipped the peer: graph-tool-call is not installed (`make bench` installs it)")
    return searchers


def main() -> None:
    if not SHARED.is_dir():
        print("skipped: the catalog and requests in ../shared are absent")
        return
    graph = tooldeps.build(SHARED / "catalogs/composio-20260403")
    lines = (SHARED / "labels/requests.jsonl").read_text(encoding="utf-8").splitlines()
    requests = [json.loads(line)["request"] for line in lines]
    searchers = searchers_for(graph)
    for searcher in searchers.values():
        searcher("warm up")
    # Each request is timed once, so no cache has seen it, and by all in turn, under one load.
    rounds = [[seconds(each, request) for each in searchers.values()] for request in requests]
    medians = dict(zip(searchers, map(statistics.median, zip(*rounds, strict=True)), strict=True))
    peer = medians.get("graph-tool-call")
    print(f"{f'Search, {len(requests)} requests':<28}{'median ms':>10}{'times faster':>14}")
    for name, median in medians.items():
        print(f"{name:<28}{1000 * median:>10.2f}{f'{peer / median:.0f}' if peer else '':>14}")
    mean_needs = statistics.mean(seconds(tooldeps.needs, graph, slug) for slug in graph.nodes)
    print(f"{'needs, mean of every tool':<28}{1000 * mean_needs:>10.2f}")


if __name__ == "__main__":
    main()
