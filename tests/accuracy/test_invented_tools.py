import runpy
from pathlib import Path

import pytest

SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "eval/accuracy/effects.py"))


@pytest.mark.parametrize(
    ("kind", "most_writes", "fewest_reads"),
    [("names", 3, 70), ("operations", 5, 32), ("inputs", 19, 34)],
)
def test_few_writes_pass_for_reads_and_not_because_nothing_does(kind, most_writes, fewest_reads):
    found = SCRIPT["counts"](SCRIPT["LABELS"] / f"{kind}-heldout.jsonl")
    assert found["write", "tooldeps"] <= most_writes
    assert found["read", "tooldeps"] >= fewest_reads
