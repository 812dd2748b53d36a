"""What a team does with the committed files alone, and with files as people save them."""

import json

import pytest

import tooldeps
from support.catalogs import DESK, save, save_lines, tool

LABEL = {"tool": "close_ticket", "inputs": {"ticket_id": {"resolution": "tool", "best": ["x"]}}}


def test_diff_finds_a_removed_value_and_a_nested_requirement_without_tools_json(cli, tmp_path):
    for folder, kinds, required in (("old", ["bar", "pie"], []), ("new", ["bar"], ["width"])):
        size = {"type": "object", "properties": {"width": {}}, "required": required}
        tooldeps.build([tool("plot", kind={"enum": kinds}, size=size)], out=tmp_path / folder)
        (tmp_path / folder / "tools.json").unlink()
    done = cli("diff", "old", "new", "--json")
    breaking = {(each["kind"], each["input"]) for each in json.loads(done.stdout)["breaking"]}
    assert breaking == {("values-removed", "kind"), ("input-required", "size.width")}
    assert done.returncode == 1


@pytest.mark.parametrize(
    "text",
    [json.dumps([LABEL], indent=2), json.dumps([LABEL]), f"# mine\n{json.dumps(LABEL)}\n"],
)
def test_labels_are_read_as_an_array_or_with_comments(cli, tmp_path, text):
    tooldeps.build(DESK, out=tmp_path / "output")
    (tmp_path / "labels.jsonl").write_text(text)
    report = json.loads(cli("eval", "labels.jsonl", "--json").stdout)
    assert (report["kind"], report["scored"]) == ("inputs", 1)


def test_a_valid_alternative_does_not_fail_a_gate_on_tasks(cli, tmp_path):
    tools = [*DESK, tool("search_tickets", "query")]
    tooldeps.build(tools, out=tmp_path / "output")
    for listed, status in (("search_tickets", 0), ("delete_ticket_note", 1)):
        task = {"target_tool": "close_ticket", "required_prior_tools": [listed]}
        done = cli("eval", save_lines(tmp_path / "t.jsonl", [task]), "--min-f1", 95, "--json")
        assert done.returncode == status
        assert json.loads(done.stdout)["f1"] < 95


@pytest.mark.parametrize(("text", "encoding"), [("Закрыть заявку", "cp1251"), ("关闭工单", "gbk")])
def test_a_catalog_in_another_legacy_encoding_is_not_garbled(tmp_path, text, encoding):
    record = json.dumps([tool("close", description=text)], ensure_ascii=False)
    (tmp_path / "desk.json").write_bytes(record.encode(encoding))
    with pytest.raises(tooldeps.TooldepsError, match="Save it as UTF-8"):
        tooldeps.build(tmp_path / "desk.json")


def test_gemini_takes_no_type_beside_a_ref(cli, tmp_path):
    record = tool("ice", icing={"$ref": "#/$defs/Icing", "type": "object"})
    record["inputSchema"]["$defs"] = {"Icing": {"type": "object"}}
    done = cli("lint", save(tmp_path / "cake.json", [record]), "--provider", "gemini", "--json")
    assert "gemini-rejects" in done.stdout
