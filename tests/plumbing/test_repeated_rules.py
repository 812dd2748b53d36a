import pytest
from hypothesis import given
from hypothesis import strategies as st

from tooldeps import TooldepsError
from tooldeps.evidence.rules.rule_file import load_rules

ENTRIES = {"forbid": "from: %s", "add": "from: %s, input: id", "order": "before: %s, after: z"}


def rules_of(folder, text):
    (folder / "rules.yaml").write_text(text)
    return load_rules([folder / "rules.yaml"], bundled=False).rules


@given(st.lists(st.tuples(st.sampled_from(["", "version: 1\n"]), st.sampled_from(list(ENTRIES)))))
def test_every_pasted_rule_applies_and_knows_its_line(tmp_path, pastes):
    text, expected = "version: 1\n", []
    for number, (heading, section) in enumerate(pastes):
        text += f"{heading}{section}:\n  - {{{ENTRIES[section] % f'tool_{number}'}}}\n"
        expected.append((text.count("\n"), section, (f"tool_{number}",)))
    found = [(rule.line, rule.section, rule.producers) for rule in rules_of(tmp_path, text)]
    assert sorted(found) == expected


def test_a_markdown_fence_is_ignored(tmp_path):
    (rule,) = rules_of(tmp_path, "```yaml\nversion: 1\nforbid: [{from: a}]\n```\n")
    assert rule.line == 3


def test_an_empty_repeat_takes_nothing_away(tmp_path):
    assert len(rules_of(tmp_path, "version: 1\nforbid:\nforbid: [{from: a}]\nforbid:")) == 1


def test_a_toolkit_holds_until_the_next_one_or_the_next_document(tmp_path):
    headings = ["toolkit: a\nversion: 1", "version: 1", "version: 1\ntoolkit: b", "---\nversion: 1"]
    text = "".join(f"{heading}\nforbid: [{{from: x}}]\n" for heading in headings)
    assert [rule.toolkit for rule in rules_of(tmp_path, text)] == ["a", "a", "b", None]


@pytest.mark.parametrize(
    ("first", "second", "fault"),
    [
        ("version: 1", "version: 2", "newer"),
        ("version: 2", "version: 1", "newer"),
        ("forbid: oops", "forbid: []", "forbid: Input should be a valid list"),
    ],
)
def test_a_repeat_hides_no_fault(tmp_path, first, second, fault):
    with pytest.raises(TooldepsError, match=fault):
        rules_of(tmp_path, f"{first}\n{second}\nversion: 1")
