import json

import pytest

from support.catalogs import DESK, save, save_lines, tool
from support.inference import described, producers, record
from tooldeps import TooldepsError, build, why

TOOLS = [*DESK, tool("get_ticket", "ticket_id"), tool("read_mail"), tool("list_printers")]


def fates(explanation):
    return {each.tool: (each.fate, each.cause) for each in explanation.candidates}


def test_it_says_how_the_input_was_read_and_what_became_of_each_candidate():
    explanation = why(build(TOOLS), "close_ticket", "ticket_id")
    (reading,) = explanation.readings
    assert (reading.entities[0], reading.keys) == (("ticket", "its name"), ("id",))
    assert fates(explanation)["list_tickets"] == ("kept", "it is producer 1")
    assert "requires the value itself" in fates(explanation)["get_ticket"][1]
    best = explanation.candidates[0]
    assert best.score > 0 < sum(best.signals.values())
    assert explanation.current


@pytest.mark.parametrize(
    ("consumer", "name", "producer", "cause"),
    [
        ("close_ticket", "ticket_id", "list_printers", "a tool about printer"),
        ("close_ticket", "ticket_id", "delete_ticket_note", "deletes"),
        ("create_ticket", "title", "list_printers", "not read as something to look up"),
    ],
)
def test_it_says_why_a_tool_was_never_considered(consumer, name, producer, cause):
    (candidate,) = why(build(TOOLS), consumer, name, producer).candidates
    assert candidate.fate == "never considered"
    assert cause in candidate.cause


@pytest.mark.parametrize("producer", ["list_tickets", "get_ticket", "read_mail"])
def test_the_rule_that_it_offers_reverses_the_outcome(tmp_path, producer):
    key = ("close_ticket", "ticket_id")
    before = build(TOOLS)
    (candidate,) = why(before, *key, producer).candidates
    (tmp_path / "rules.yaml").write_text(f"version: 1\n{candidate.rule}\n")
    after = build(TOOLS, rules=tmp_path / "rules.yaml")
    assert (producer in producers(before, *key)) != (producer in producers(after, *key))


def test_a_nested_input_is_explained_alone():
    move = described(
        "move", to={**record("ticket_id", "printer_id"), "required": ["ticket_id", "printer_id"]}
    )
    explanation = why(build([*TOOLS, move]), "move", "to.printer_id")
    assert [reading.path for reading in explanation.readings] == ["$.to.printer_id"]
    assert fates(explanation)["list_printers"][0] == "kept"
    assert "list_tickets" not in fates(explanation)  # which feeds the other value
    with pytest.raises(TooldepsError, match=r"Did you mean 'to\.printer_id'"):
        why(build([*TOOLS, move]), "move", "printer_id")


def test_a_built_folder_remembers_its_rules_and_traces(cli, tmp_path):
    save(tmp_path / "desk.json", TOOLS)
    (tmp_path / "mine.yaml").write_text("version: 1\nforbid: [{from: list_tickets}]")
    calls = [
        {"tool": "read_mail", "arguments": {}, "result": {"about": "tk_83hd92k"}},
        {"tool": "close_ticket", "arguments": {"ticket_id": "tk_83hd92k"}, "result": {}},
    ]
    cli("build", "desk.json", "--rules", "mine.yaml", "--traces", save_lines(tmp_path / "t", calls))
    (tmp_path / "mine.yaml").unlink()
    result = cli("why", "close_ticket", "ticket_id")
    assert "list_tickets: dropped; a rule forbids it (mine.yaml" in result.stdout
    assert "read_mail: kept" in result.stdout
    assert result.stderr == ""

    (tmp_path / "output/tools.json").unlink()
    assert "--source" in cli("why", "close_ticket", "ticket_id").stderr
    fresh = cli("why", "close_ticket", "ticket_id", "--source", "desk.json", "--json")
    assert json.loads(fresh.stdout)["candidates"][0]["tool"] == "list_tickets"


def test_a_wrong_name_gets_the_nearest():
    with pytest.raises(TooldepsError, match="Did you mean 'ticket_id'"):
        why(build(TOOLS), "close_ticket", "tiket_id")
