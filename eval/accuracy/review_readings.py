"""Counts of renames and lint findings on the real catalogs, and seeded samples to read.

Whether a rename or a finding is right is a judgement, so `--show` prints the samples whose
verdicts docs/figures.md reports.
"""

import argparse
import random
from collections import Counter
from pathlib import Path

import tooldeps
from tooldeps import Graph
from tooldeps.review.diff.renames import find_renames
from tooldeps.review.lint.findings import LintFinding
from tooldeps.review.lint.report import lint_graph

CATALOGS = Path(__file__).resolve().parents[3] / "shared/catalogs"
RENAMES_TO_READ, FINDINGS_TO_READ, TOOLS_TO_DROP = 50, 30, 100


def committed(graph: Graph) -> Graph:
    """The graph as it loads without tools.json."""
    return Graph(graph.nodes.values())


def report_renames(old: Graph, new: Graph, seed: int, show: bool) -> None:
    gone = len(old.nodes.keys() - new.nodes.keys())
    dropped = set(random.Random(seed).sample(sorted(new.nodes), TOOLS_TO_DROP))
    kept = [node for slug, node in new.nodes.items() if slug not in dropped]
    thinned = Graph(kept, load_tools=new.tools.values)
    print(f"{'':<20}{'Paired':>12}{'Dropped, yet paired':>22}")
    for title, view in (("with tools.json", lambda graph: graph), ("without", committed)):
        paired = f"{len(find_renames(view(old), view(new)))} of {gone}"
        aliases = f"{len(find_renames(view(new), view(thinned)))} of {TOOLS_TO_DROP}"
        print(f"{title:<20}{paired:>12}{aliases:>22}")
    sample = random.Random(seed).sample(find_renames(old, new), RENAMES_TO_READ)
    for number, rename in enumerate(sample if show else (), start=1):
        print(f"\n{number}. {rename.confidence:.2f}")
        for tool in (old.tools[rename.old], new.tools[rename.new]):
            print(f"   {tool.slug}({', '.join(tool.required)}): {tool.description[:120]!r}")


def real_findings(main_graph: Graph) -> list[tuple[str, LintFinding]]:
    """One snapshot of each catalog, so that no finding counts twice."""
    others = [CATALOGS / "composio-202512", CATALOGS / "openai-tools"]
    others += [path for kind in ("mcp", "openapi") for path in sorted((CATALOGS / kind).iterdir())]
    graphs = {"composio-20260403": main_graph}
    graphs |= {str(path.relative_to(CATALOGS)): tooldeps.build(path) for path in others}
    return [(name, found) for name, graph in graphs.items() for found in lint_graph(graph).findings]


def report_findings(findings: list[tuple[str, LintFinding]], seed: int, show: bool) -> None:
    print(f"\n{len(findings)} lint findings")
    for code, count in Counter(finding.code for _, finding in findings).most_common():
        print(f"{code:<22}{count:>4}")
    sample = random.Random(seed).sample(findings, FINDINGS_TO_READ)
    for number, (catalog, finding) in enumerate(sample if show else (), start=1):
        print(f"\n{number}. {catalog}: {finding.code}: {finding.message}")
        print(f"   at {', '.join(map(str, finding.places[:3]))} ({len(finding.places)} in all)")
        print(f"   {finding.fix} {', '.join(finding.details[:4])}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rename-seed", type=int, default=1)
    parser.add_argument("--lint-seed", type=int, default=3)
    parser.add_argument("--show", action="store_true", help="print the samples")
    options = parser.parse_args()
    if not CATALOGS.is_dir():
        print("skipped: the catalogs in ../shared are absent")
        return
    old, new = (tooldeps.build(CATALOGS / f"composio-{name}") for name in ("raw-base", "20260403"))
    report_renames(old, new, options.rename_seed, options.show)
    report_findings(real_findings(new), options.lint_seed, options.show)


if __name__ == "__main__":
    main()
