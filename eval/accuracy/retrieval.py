"""How often search returns every tool that a request needs, with and without graph and model."""

import argparse
import json
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import mean

import tooldeps
from tooldeps import Graph

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
# The published TMDB run trains on these rows and tests on the other 90.
TMDB_TRAINING_ROWS = (0, 5, 33, 48, 52, 60, 65, 67, 76, 97)
# Misspelt operations in RestBench's gold paths.
RESTBENCH_FIXES = {
    "GET /person/{movie_id}/movie_credits": "GET /person/{person_id}/movie_credits",
    "GET /track/{id}": "GET /tracks/{id}",
}


@dataclass(frozen=True)
class Case:
    graph: Graph
    request: str
    wanted: list[set[str]]  # one tool of each set must be found; the target's set comes first

    def is_complete(self, found: list[str]) -> bool:
        return all(not choices.isdisjoint(found) for choices in self.wanted)

    def average_precision(self, found: list[str]) -> float:
        gold = set().union(*self.wanted)
        ranks = [rank for rank, slug in enumerate(found, start=1) if slug in gold]
        return sum(hits / rank for hits, rank in enumerate(ranks, start=1)) / len(gold)


@cache
def built(source: Path) -> Graph:
    return tooldeps.build(source)


@cache
def without_edges(graph: Graph) -> Graph:
    return Graph(graph.nodes.values(), load_tools=graph.tools.values)


def read_json(path: Path):
    return json.loads(path.read_text(encoding="utf-8"))


def labelled(path: Path, split: str | None = None) -> Iterator[Case]:
    for line in path.read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        if row.get("split") == split:
            graph = built(SHARED / "catalogs" / row.get("catalog", "composio-20260403"))
            wanted = [row["target"], *(need["any_of"] for need in row["needs"])]
            yield Case(graph, row["request"], [set(choices) for choices in wanted])


def restbench(name: str, *, training: bool = False) -> Iterator[Case]:
    folder = SHARED / "benchmarks/restbench"
    graph = built(folder / f"{name}_oas.json")
    slugs = {node.operation: slug for slug, node in graph.nodes.items()}
    for number, row in enumerate(read_json(folder / f"{name}.json")):
        if (name == "tmdb" and number in TMDB_TRAINING_ROWS) == training:
            path = [" ".join(step.split()) for step in reversed(row["solution"])]
            wanted = [{slugs[RESTBENCH_FIXES.get(step, step)]} for step in path]
            yield Case(graph, row["query"], wanted)


def toollinkos() -> Iterator[Case]:
    """Only names, descriptions and parameters go in: `depends_on` and `func_type` are labels."""
    folder = SHARED / "benchmarks/toollinkos"
    records = read_json(folder / "core_tools.json") + read_json(folder / "regular_tools.json")
    with tempfile.TemporaryDirectory() as scratch:
        catalog = Path(scratch, "toollinkos.json")
        catalog.write_text(json.dumps([as_mcp_tool(record) for record in records]), "utf-8")
        graph = tooldeps.build(catalog)
    for row in read_json(folder / "instances.json"):
        names = dict.fromkeys([row["main_golden_function_name"], *row["golden_function_names"]])
        yield Case(graph, row["user_query"], [{name} for name in names])


def as_mcp_tool(record: dict) -> dict:
    parameters = record["parameters"]
    schema = {
        "type": "object",
        "properties": {
            each["name"]: {key: each[key] for key in ("type", "description") if key in each}
            for each in parameters
        },
        "required": [each["name"] for each in parameters if each.get("required")],
    }
    return {"name": record["name"], "description": record["description"], "inputSchema": schema}


SETS = {
    "shared": lambda: labelled(SHARED / "labels/requests.jsonl"),
    "own-tune": lambda: labelled(ROOT / "eval/requests.jsonl", "tune"),
    "own-check": lambda: labelled(ROOT / "eval/requests.jsonl", "check"),
    "tmdb": lambda: restbench("tmdb"),
    "spotify": lambda: restbench("spotify"),
    "toollinkos": toollinkos,
}


def search(case: Case, k: int, *, model: bool, edges: bool) -> list[str]:
    graph = case.graph if edges else without_edges(case.graph)
    return tooldeps.search(graph, case.request, k, model=model).slugs


def report(name: str, models: list[bool], show_misses: bool) -> None:
    cases = list(SETS[name]())
    columns = [(model, edges) for model in models for edges in (False, True)]
    for k in (5, 10) if name in ("tmdb", "spotify") else (10,):
        runs = [[search(c, k, model=model, edges=edges) for c in cases] for model, edges in columns]
        scores = [mean(map(Case.is_complete, cases, run)) for run in runs]
        print_row(f"{name} ({len(cases)}), Complete@{k}", scores)
    if name == "toollinkos":
        print_row("  mAP@10", [mean(map(Case.average_precision, cases, run)) for run in runs])
        print_row("  mAP@10 of the ten most frequent", [frequency_floor(cases)])
    on_target = [
        [not c.wanted[0].isdisjoint(f) for c, f in zip(cases, r, strict=True)] for r in runs
    ]
    print_row("  target in the top 10", [mean(run) for run in on_target])
    for case, found in zip(cases, runs[-1], strict=True):
        if show_misses and not case.is_complete(found):
            lacking = [" or ".join(sorted(each)) for each in case.wanted if each.isdisjoint(found)]
            print(f"    {case.request}\n      lacks {'; '.join(lacking)}")


def frequency_floor(cases: list[Case]) -> float:
    """The score of ignoring the request."""
    counts = Counter(slug for case in cases for choices in case.wanted for slug in choices)
    constant = [slug for slug, _ in counts.most_common(10)]
    return mean(case.average_precision(constant) for case in cases)


def print_row(label: str, shares: list[float]) -> None:
    print(f"{label:<36}{''.join(f'{100 * share:>14.1f}' for share in shares)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", action="append", choices=SETS, help="default: all of them")
    parser.add_argument("--no-model", action="store_true")
    parser.add_argument("--misses", action="store_true", help="list those of the last column")
    options = parser.parse_args()
    if not SHARED.is_dir():
        print("skipped: the catalogs and labels in ../shared are absent")
        return
    models = [False] if options.no_model else [False, True]
    headings = ["words", "words+graph", "model", "model+graph"][: 2 * len(models)]
    print(f"{'':<36}{''.join(f'{heading:>14}' for heading in headings)}")
    try:
        for name in options.set or SETS:
            report(name, models, options.misses)
    except tooldeps.TooldepsError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
