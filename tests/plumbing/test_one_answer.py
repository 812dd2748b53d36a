"""Versions, wildcards and control characters mean the same wherever they are met."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tooldeps import TooldepsError
from tooldeps.cli.common import printable
from tooldeps.config import load_config
from tooldeps.evaluate.golden import load_golden
from tooldeps.evaluate.labels import read_labels
from tooldeps.evidence.model.answers import read_answers
from tooldeps.evidence.rules.rule_file import load_rules
from tooldeps.plans.plan import Plan
from tooldeps.support.quoting import visible
from tooldeps.support.wildcards import wildcard_match

FORMATS = [
    (load_config, "format-version = %s\nnew = 1"),
    (load_golden, "version: %s\nnew: 1"),
    (lambda path: load_rules([path]), "version: %s\nnew: 1"),
    (read_answers, '{"version": %s}'),
    (read_labels, '{"formatVersion": %s, "tool": "a"}'),
    (Plan.load, '{"formatVersion": %s, "new": 1}'),
]


@pytest.mark.parametrize(("read", "text"), FORMATS)
@pytest.mark.parametrize(
    ("version", "fault"), [("99", "version 99 is newer .* Upgrade"), ('"one"', "a whole number")]
)
def test_the_version_is_checked_before_all_else(tmp_path, read, text, version, fault):
    (tmp_path / "stored").write_text(text % version)
    with pytest.raises(TooldepsError, match=f"stored: .*{fault}"):
        read(tmp_path / "stored")


@given(st.text("ab*?[]!.\n", max_size=5), st.text("ab?[]!.\n", max_size=5))
def test_only_the_star_is_special(pattern, name):
    plain = ".*".join(map(re.escape, pattern.split("*")))
    assert wildcard_match(pattern, name) == bool(re.fullmatch(plain, name, re.DOTALL))
    assert wildcard_match(pattern, pattern.replace("*", name))


def test_many_stars_do_not_hang():
    assert not wildcard_match("*a" * 40 + "b", "a" * 500)


@pytest.mark.parametrize("hidden", ["\u200b", "\x1b", "\u202e", "\r"])
def test_what_does_not_print_is_spelled_alike_in_a_terminal_and_a_diagram(hidden):
    assert printable(f"é{hidden}\n\t") == visible(f"é{hidden}") + "\n\t"
    assert hidden not in visible(hidden)
