"""The accuracy that a change must keep, on catalogs that anyone can install."""

import runpy
from difflib import unified_diff
from pathlib import Path

import pytest

PUBLIC = runpy.run_path(str(Path(__file__).parents[2] / "eval/public/measure.py"))
REWRITE = "If that is meant, run `python eval/public/measure.py` and commit what it rewrites."
# Just under what is measured. The script never moves these, so a fall cannot be rewritten away.
FLOORS = {
    "published": {"precision": 99, "recall": 97, "firstRight": 97, "lookupOrUser": 99},
    "bare": {"precision": 95, "recall": 95, "firstRight": 95, "lookupOrUser": 99},
}
LABELLED_INPUTS = 101


@pytest.fixture(scope="module")
def measured():
    return PUBLIC["measure"]()


def committed(name):
    return PUBLIC[name].read_text(encoding="utf-8").splitlines()


def refuse(lines, heading):
    if lines:
        pytest.fail("\n".join([f"{heading}:", *lines[:60], REWRITE]), pytrace=False)


@pytest.mark.parametrize("form", FLOORS)
def test_no_figure_is_under_its_floor(measured, form):
    figures = measured.figures[form]
    assert figures["scored"] == LABELLED_INPUTS
    assert {name: figures[name] for name, low in FLOORS[form].items() if figures[name] < low} == {}


def test_no_wrong_answer_is_new(measured):
    refuse(sorted({*measured.wrong} - {*committed("KNOWN_WRONG")}), "These answers are newly wrong")


def test_no_known_wrong_answer_is_mended_and_still_listed(measured):
    refuse(sorted({*committed("KNOWN_WRONG")} - {*measured.wrong}), "These answers are now right")


def test_the_graphs_are_those_of_the_snapshot(measured):
    changes = unified_diff(committed("SNAPSHOT"), measured.snapshot, n=2, lineterm="")
    refuse(list(changes)[2:], "The graphs have changed")
