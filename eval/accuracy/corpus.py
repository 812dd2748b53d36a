"""Score the locked fifth of the corpus: catalogs that were not fitted on, and whose misses nobody
read. It prints totals only, so that they stay unread.

A sample of them has a model's answers in eval/answers/, and is scored with and without those.
"""

import json
import logging
import runpy
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from unittest.mock import patch

import tooldeps
from tooldeps import Graph, Link
from tooldeps.evaluate.conversations import named_alike
from tooldeps.evaluate.flows import is_named_as_id

sys.path.insert(0, str(Path(__file__).parents[1] / "fit"))
from examples import CORPUS, is_locked

ANSWERS = Path(__file__).parents[1] / "answers"


def answers_of(catalog: str | Path) -> Path:
    return ANSWERS / f"{Path(catalog).stem}.jsonl"


def is_answered(catalog: str) -> bool:
    return is_locked(catalog) and answers_of(catalog).exists()


def by_names(graph: Graph) -> Graph:
    """The baseline: an input named like an id comes from the first tool that shares its word."""
    links = (
        Link(producer, node.slug, each.name, 1, 1.0, "heuristic", "")
        for node in graph.nodes.values()
        for each in node.inputs
        if is_named_as_id((each.name,))
        for producer in named_alike(graph, node.slug, each.name)[:1]
    )
    return Graph(graph.nodes.values(), links)


def figures(
    keep: Callable[[str], bool], *, with_model: bool = False, baseline: bool = False
) -> dict[str, float]:
    """The corpus's own scorer, on the catalogs that `keep` accepts."""
    scorer, plain_build = runpy.run_path(str(CORPUS / "score.py")), tooldeps.build

    def build(sources, **options):
        answers = answers_of(sources[0]) if with_model else None
        graph = plain_build(sources, answers=answers, **options)
        return by_names(graph) if baseline else graph

    with tempfile.TemporaryDirectory() as folder, patch("tooldeps.build", build):
        for name in ("mcp", "connectors"):
            Path(folder, name).symlink_to(CORPUS / name)
        for labels in CORPUS.glob("*.jsonl"):
            lines = labels.read_text().splitlines()
            kept = (line for line in lines if keep(json.loads(line)["catalog"]))
            Path(folder, labels.name).write_text("\n".join(kept))
        return scorer["mcp"](Path(folder), []) | scorer["connectors"](Path(folder), [])


def main() -> None:
    if not CORPUS.is_dir():
        print("Skipped: ../shared is absent.")
        return
    logging.getLogger("tooldeps").setLevel(logging.ERROR)
    columns = {
        "locked fifth": figures(is_locked),
        "its baseline": figures(is_locked, baseline=True),
        "sample": figures(is_answered),
        "sample's baseline": figures(is_answered, baseline=True),
        "with a model": figures(is_answered, with_model=True),
    }
    print(" " * 42 + "".join(f"{name:>19}" for name in columns))
    for row in columns["sample"]:
        print(f"{row:42}" + "".join(f"{each[row]:19}" for each in columns.values()))


if __name__ == "__main__":
    main()
