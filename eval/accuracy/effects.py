"""Count the invented tools that are taken for reads. Many of them were written to mislead."""

import json
from collections import Counter
from pathlib import Path

from tooldeps import build
from tooldeps.language.words import split_words
from tooldeps.support.grouping import grouped

LABELS = Path(__file__).parents[1] / "labels/effects"
BASELINE = {"get", "list", "search", "find", "read", "fetch"}  # any of these in the name


def counts(path: Path) -> Counter[tuple[str, str]]:
    """By label: all tools, and those that tooldeps and the baseline take for reads."""
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    found: Counter[tuple[str, str]] = Counter()
    for toolkit in grouped((row["toolkit"], row) for row in rows).values():
        schema = {"type": "object"}
        tools = [
            {"name": row["name"], "description": row["description"], "inputSchema": schema}
            for row in toolkit
        ]
        graph = build(tools, bundled_rules=False)
        for row in toolkit:
            found[row["effect"], "tools"] += 1
            found[row["effect"], "tooldeps"] += graph.node(row["name"]).read_only
            found[row["effect"], "baseline"] += not BASELINE.isdisjoint(split_words(row["name"]))
    return found


if __name__ == "__main__":
    columns = ("tools", "tooldeps", "baseline")
    print(f"{'Taken for reads':16}", *(f"{each:>9}" for each in columns))
    for path in sorted(LABELS.glob("*.jsonl")):
        found = counts(path)
        for effect in ("write", "read"):
            print(f"{path.stem:9}{effect:7}", *(f"{found[effect, each]:9}" for each in columns))
