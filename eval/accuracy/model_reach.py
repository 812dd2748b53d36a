"""How many of the inputs that the other matchers miss a model could mend, and what asking costs.

No model is called. An input is within reach if it is asked about with a right producer on offer.
"""

import argparse
import sys
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

from inputs import ROOT, SHARED, by_catalog, find_catalog

from tooldeps.builder.assemble import build_graph
from tooldeps.errors import TooldepsError
from tooldeps.evaluate.labels import read_labels
from tooldeps.evaluate.scoring import score
from tooldeps.evidence.model.prompt import calls_for
from tooldeps.sources import load_catalog

LABELS = [
    SHARED / "labels/mcp-server-inputs.jsonl",
    ROOT / "eval/labels/mcp-dev.jsonl",
    ROOT / "eval/labels/mcp-optional-dev.jsonl",
    SHARED / "labels/composio-inputs.jsonl",
]
COLUMNS = ("Tools", "Missed", "Asked", "Offered", "Questions", "Calls", "Tokens")


@cache
def planned(path: Path):
    """The graph with no rules and no model, and the calls that a build would make."""
    questions = []
    graph = build_graph(load_catalog([path]).tools, ask=lambda all: questions.extend(all) or ())
    return graph, calls_for(each for each in questions if each.is_open)


def measure(path: Path, labels) -> tuple[Counter, list[str]]:
    graph, calls = planned(path)
    offered = defaultdict(set)
    for call in calls:
        for question in call.questions:
            sources = call.on_offer(question).values()
            offered[question.tool.slug, question.input] |= {each.tool.slug for each in sources}
    counts = Counter(
        Tools=len(graph.nodes),
        Questions=sum(len(call.questions) for call in calls),
        Calls=len(calls),
        Tokens=sum(call.tokens_in for call in calls),
    )
    beyond = []
    for case in score(graph, labels).cases:
        linked = {link.producer for link in graph.links_into(case.tool, case.input)}
        if case.expected and linked.isdisjoint(case.expected):
            on_offer = offered.get((case.tool, case.input))
            reached = bool(on_offer and on_offer.intersection(case.expected))
            counts.update(Missed=1, Asked=on_offer is not None, Offered=reached)
            if not reached:
                fate = "not asked" if on_offer is None else "not on offer"
                beyond.append(f"    {case.tool} [{case.input}]: {fate}: {case.expected[0]}")
    return counts, beyond


def row(name: str, counts: Counter) -> str:
    share = f"{100 * counts['Offered'] / counts['Missed']:.1f}" if counts["Missed"] else "-"
    return f"  {name:<40}" + "".join(f"{counts[each]:>10,}" for each in COLUMNS) + f"{share:>8}"


def print_file(path: Path, folders: list[Path], misses: bool) -> None:
    print(f"\n{path.name:<42}" + "".join(f"{each:>10}" for each in COLUMNS) + f"{'Reach':>8}")
    total, unfound = Counter(), 0
    for name, labels in by_catalog(read_labels(path)).items():
        if (place := find_catalog(name, folders)) is None:
            unfound += 1
            continue
        counts, beyond = measure(place, labels)
        total.update(counts)
        print(row(Path(name).name, counts))
        if misses and beyond and not path.stem.endswith("-heldout"):
            print("\n".join(beyond))
    print(row("all", total))
    if unfound:
        print(f"  {unfound} catalogs were not found; name their folder with --catalogs")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", nargs="*", type=Path)
    parser.add_argument("--catalogs", type=Path, action="append", default=[], metavar="DIR")
    parser.add_argument("--misses", action="store_true", help="list the inputs beyond reach")
    options = parser.parse_args()
    for path in options.labels or filter(Path.exists, LABELS):
        print_file(path, options.catalogs, options.misses)


if __name__ == "__main__":
    try:
        main()
    except TooldepsError as error:
        sys.exit(f"error: {error}")
