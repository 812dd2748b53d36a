"""Give each labelled input of the corpus values that came from nowhere, and count the blocks.

An input that needs a lookup should block an invented id. An input that the user or the model fills
should let a plain word through. The locked fifth is shown as totals only.
"""

import argparse
import logging
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tooldeps import Guard, build
from tooldeps.evaluate.flows import is_named_as_id

sys.path.insert(0, str(Path(__file__).parents[1] / "fit"))
from examples import CORPUS, SHARED, is_locked, labelled

# By the label's resolution and the input's type.
VALUES: dict[str, dict[str, tuple[Any, ...]]] = {
    "tool": {"string": ("k7Qx91mZp2Lw", "48213", "item-42"), "integer": (48213,)},
    "tool_or_user": {"string": ("k7Qx91mZp2Lw",), "integer": (48213,)},
    "user": {"string": ("weekly-report", "plan2", "2024"), "integer": (25,)},
}


def trials() -> Iterator[tuple[str, str, str, Any, str, bool]]:
    """The catalog, tool, input, value and resolution of each trial, and whether it was blocked."""
    for catalog, tools in labelled(CORPUS / "mcp-inputs.jsonl").items():
        graph = build(SHARED / catalog, bundled_rules=False)
        guard = Guard(graph)
        for tool in sorted(tools.keys() & graph.nodes.keys()):
            for entry in graph.nodes[tool].inputs:
                if not (label := tools[tool].get(entry.name)):
                    continue
                kind = entry.type.replace("number", "integer")
                for value in VALUES[label.resolution].get(kind, ()):
                    findings = guard.check(tool, {entry.name: value}).findings
                    codes = {f.code for f in findings if f.severity == "block"}
                    yield catalog, tool, entry.name, value, label.resolution, "ungrounded" in codes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--details", type=Path, help="write the trials outside the locked fifth")
    details = parser.parse_args().details
    if not CORPUS.is_dir():
        print("Skipped: ../shared is absent.")
        return
    logging.getLogger("tooldeps").setLevel(logging.ERROR)
    tried, blocked, by_name = Counter(), Counter(), Counter()
    lines = []
    for catalog, tool, name, value, resolution, is_blocked in trials():
        row = ("locked fifth" if is_locked(catalog) else "the rest", resolution)
        tried[row] += 1
        blocked[row] += is_blocked
        by_name[row] += is_named_as_id((name,))
        if not is_locked(catalog):
            lines.append(f"{Path(catalog).stem} {tool} {name} {value} {resolution} {is_blocked}\n")
    print(f"{'':28}{'values':>8}{'blocked':>9}{'named like an id':>18}")
    for row, count in sorted(tried.items()):
        print(f"{row[0]:14}{row[1]:14}{count:8}{blocked[row]:9}{by_name[row]:18}")
    if details:
        details.write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
