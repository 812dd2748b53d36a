"""A ceiling on the writes that pass for reads, among tools that were written to mislead."""

import runpy
from pathlib import Path

SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "eval/accuracy/effects.py"))


def test_few_writes_pass_for_reads_and_not_because_nothing_does():
    found = SCRIPT["counts"](SCRIPT["LABELS"] / "heldout.jsonl")
    assert found["write", "tooldeps"] <= 3
    assert found["read", "tooldeps"] >= 70
