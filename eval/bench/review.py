"""CPU time of diff, lint and export as a catalog grows. In the diff, every tool is renamed."""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import tooldeps
from tooldeps import Graph
from tooldeps.builder.assemble import build_graph
from tooldeps.review.diff.compare import diff_graphs
from tooldeps.review.lint.report import lint_graph

CATALOG = Path(__file__).resolve().parents[3] / "shared/catalogs/composio-20260403"


def copied(graph: Graph, copies: int, prefix: str) -> Graph:
    return build_graph(
        [
            replace(tool, slug=name, local_name=name, toolkit=f"{tool.toolkit}{copy}")
            for copy in range(copies)
            for tool in graph.tools.values()
            for name in [f"{prefix}{copy}_{tool.slug}"]
        ]
    )


def timed(call: Callable[..., object], *arguments: object) -> str:
    start = time.process_time()
    call(*arguments)
    return f"{time.process_time() - start:.1f} s"


def main() -> None:
    if not CATALOG.is_dir():
        print("skipped: the catalog in ../shared is absent")
        return
    graph = tooldeps.build(CATALOG)
    print(f"{'Tools':>6}{'diff':>9}{'lint':>9}{'export':>9}")
    for copies in (1, 10):
        old, new = copied(graph, copies, "OLD"), copied(graph, copies, "NEW")
        times = [
            timed(diff_graphs, old, new),
            timed(lint_graph, new),
            timed(tooldeps.export_tools, new, "openai-strict"),
        ]
        print(f"{len(new.nodes):>6}" + "".join(f"{each:>9}" for each in times))


if __name__ == "__main__":
    main()
