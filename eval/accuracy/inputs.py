"""Build each catalog that a label file names, and score it with and without the bundled rules."""

import argparse
import sys
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path

from tooldeps.builder.assemble import build_graph
from tooldeps.errors import TooldepsError
from tooldeps.evaluate.conversations import named_alike
from tooldeps.evaluate.figures import Case, OfferedProducer, Report
from tooldeps.evaluate.flows import is_named_as_id
from tooldeps.evaluate.labels import Labels, read_labels
from tooldeps.evaluate.score_text import absent_line, miss_lines
from tooldeps.evaluate.scoring import score
from tooldeps.evidence.rules.rule_file import load_rules
from tooldeps.graph.model import Graph
from tooldeps.sources import load_catalog
from tooldeps.sources.google.bundled import documents_folder

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
DEFAULT_CATALOG = "catalogs/composio-20260403"  # for labels that name none


def default_label_files() -> list[Path]:
    return [
        *sorted(SHARED.glob("labels/*-inputs.jsonl")),
        *sorted(ROOT.glob("eval/labels/*.jsonl")),
        *SHARED.glob("labels/*-tasks.jsonl"),
        ROOT / "eval/tasks.jsonl",
    ]


def find_catalog(name: str, folders: list[Path]) -> Path | None:
    places = [folder / name for folder in (*folders, SHARED)]
    found = next((place for place in places if place.exists()), None)
    if found is None and name.startswith("discovery/"):
        return documents_folder() / Path(name).name
    return found


@cache
def graph_of(path: Path, with_rules: bool) -> Graph:
    return build_graph(load_catalog([path]).tools, rules=load_rules(bundled=with_rules))


def by_catalog(labels: Labels) -> dict[str, Labels]:
    if labels.tasks:
        return {DEFAULT_CATALOG: labels}
    groups = defaultdict(list)
    for label in labels.tools:
        groups[label.catalog or DEFAULT_CATALOG].append(label)
    return {name: Labels(labels.name, tuple(group)) for name, group in sorted(groups.items())}


def joined(reports: list[Report]) -> Report:
    cases = tuple(case for report in reports for case in report.cases)
    return Report(reports[0].kind, cases, tuple(name for r in reports for name in r.absent))


def by_names(graph: Graph, case: Case) -> Case:
    """The baseline: an input named like an id comes from the first tool that shares its word."""
    name = case.input or ""
    guessed = named_alike(graph, case.tool, name)[:1] if is_named_as_id((name,)) else ()
    claims = (OfferedProducer(each, "heuristic", 1, each in case.expected) for each in guessed)
    return replace(case, claims=tuple(claims))


def baseline_rows(reports: Iterable[tuple[Graph, Report]]) -> list[str]:
    cases = (by_names(graph, case) for graph, report in reports for case in report.cases)
    parts = Report("inputs", tuple(cases)).by_requirement()
    return [row(f"baseline, {name} inputs", part, brief=True) for name, part in parts.items()]


def row(name: str, report: Report, brief: bool = False) -> str:
    overall = report.overall
    figures = [overall.precision, overall.recall, overall.f1]
    if report.kind == "inputs" and not brief:
        figures += [report.first_right, report.lookup_or_user]
    line = f"  {name:<48}{len(report.cases):>6}" + "".join(f"{each:>8.1f}" for each in figures)
    error = report.calibration_error if report.kind == "inputs" else None
    return line if error is None else f"{line}{error:>8.3f}"


def precisions(title: str, scores: dict) -> str:
    parts = (f"{name} {each.precision:.1f} ({each.links})" for name, each in scores.items())
    return f"  Precision (links) by {title}: {', '.join(parts)}"


def print_file(path: Path, folders: list[Path], modes: list[bool], misses: bool) -> None:
    groups = by_catalog(read_labels(path))
    places = {name: find_catalog(name, folders) for name in groups}
    if unfound := [name for name, place in places.items() if place is None]:
        print(f"\n{path.name}: skipped, for want of the catalog: {', '.join(unfound)}")
    for with_rules in modes if len(unfound) < len(places) else ():
        reports = {
            name: score(graph_of(place, with_rules), groups[name])
            for name, place in places.items()
            if place
        }
        total = joined(list(reports.values()))
        title = f"{path.name}, {'with rules' if with_rules else 'no rules'}"
        columns = [
            "Prec.",
            "Recall",
            "F1",
            *(["First", "Lookup", "Calib."] if total.kind == "inputs" else []),
        ]
        print(f"\n{title:<50}{total.kind.title():>6}" + "".join(f"{c:>8}" for c in columns))
        for name, report in reports.items():
            print(row(name, report))
        if len(reports) > 1:
            print(row("all", total))
        if "optional" in (apart := total.by_requirement()):
            for name, part in apart.items():
                print(row(f"{name} inputs", part))
        if total.kind == "inputs" and not with_rules:
            graphs = (graph_of(places[name], with_rules) for name in reports)
            print("\n".join(baseline_rows(zip(graphs, reports.values(), strict=True))))
        print(precisions("tier", total.by_tier()))
        print(precisions("matcher", total.by_matcher()))
        if total.absent:
            print(f"  {absent_line(total)}")
        if misses:
            # Whoever reads the misses of a held-out set has turned it into a development set.
            held_out = path.stem.endswith("-heldout")
            print("  Held out: misses are not shown." if held_out else "\n".join(miss_lines(total)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", nargs="*", type=Path, help="default: every label file")
    parser.add_argument(
        "--catalogs",
        type=Path,
        action="append",
        default=[],
        metavar="DIR",
        help="a folder that `catalog` paths are relative to, besides ../shared",
    )
    parser.add_argument("--rules", action=argparse.BooleanOptionalAction, help="default: both")
    parser.add_argument("--misses", action="store_true", help="list the misses too")
    options = parser.parse_args()
    modes = [True, False] if options.rules is None else [options.rules]
    for path in options.labels or default_label_files():
        print_file(path, options.catalogs, modes, options.misses)


if __name__ == "__main__":
    try:
        main()
    except TooldepsError as error:
        sys.exit(f"error: {error}")
