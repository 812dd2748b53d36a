"""Count the invented calls that are taken for reads. Many of them were written to mislead."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tooldeps import build
from tooldeps.language.words import split_words
from tooldeps.support.grouping import grouped

LABELS = Path(__file__).parents[1] / "labels/effects"
BASELINE = {"get", "list", "search", "find", "read", "fetch"}  # any of these in the name or value


def verdicts(rows: list[dict[str, Any]]) -> Iterator[tuple[str, str, bool]]:
    """For each call of one toolkit: its name or value, its label, and whether it is a read."""
    bare = {"inputSchema": {"type": "object"}}
    tools = [
        row.get("tool") or {"name": row["name"], "description": row["description"]} | bare
        for row in rows
    ]
    graph = build(tools, bundled_rules=False)
    for row, tool in zip(rows, tools, strict=True):
        node = graph.node(tool["name"])
        if "selector" in row:
            for value, effect in row["effects"].items():
                yield value, effect, node.reads({row["selector"]: value})
        else:
            yield tool["name"], row["effect"], node.read_only


def counts(path: Path) -> Counter[tuple[str, str]]:
    """By label: all calls, and those that tooldeps and the baseline take for reads."""
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    toolkits = grouped((row.get("toolkit", number), row) for number, row in enumerate(rows))
    found: Counter[tuple[str, str]] = Counter()
    for toolkit in toolkits.values():
        for name, effect, is_read in verdicts(toolkit):
            found[effect, "calls"] += 1
            found[effect, "tooldeps"] += is_read
            found[effect, "baseline"] += not BASELINE.isdisjoint(split_words(name))
    return found


if __name__ == "__main__":
    columns = ("calls", "tooldeps", "baseline")
    print(f"{'Taken for reads':27}", *(f"{each:>9}" for each in columns))
    for path in sorted(LABELS.glob("*.jsonl")):
        found = counts(path)
        for effect in ("write", "read"):
            print(f"{path.stem:20}{effect:7}", *(f"{found[effect, each]:9}" for each in columns))
