import json

import pytest
from mcp.types import Tool as McpTool

from support.graphs import graph_of, source, user
from tooldeps import TooldepsError, export_tools
from tooldeps.graph.write import write_graph

DESCRIBED = {"type": "string", "description": "The note"}


def notes(**options):
    return graph_of(
        {
            "list_notes.v2": {"folder_id": source("list_folders")},
            "list_folders": {},
            "create_note": {"text": user()},
            "search_people": {},
            "share note": {
                "note_id": source(
                    "list_notes.v2", "create_note", schema=DESCRIBED, output_path="$.id"
                ),
                "to[]": source("search_people", resolution="tool_or_user"),
                "lock_id": source(),
                "folder_id": source("list_folders", required=False),
                "message": user(required=False),
            },
            "get_time": {},
        },
        **options,
    )


def inputs_of(export, name):
    (schema,) = (each["input_schema"] for each in export.schemas if each["name"] == name)
    return {input: each.get("description") for input, each in schema["properties"].items()}


def test_dependent_inputs_say_where_their_values_come_from():
    assert inputs_of(export_tools(notes(), "anthropic"), "share_note") == {
        "note_id": "The note. Get this from list_notes_v2 (at $.id) or "
        "create_note (at $.id; may change data); do not guess it.",
        "to": "If the user has not given this, get it from search_people.",
        "lock_id": "No tool here yields this: ask the user, and do not guess.",
        "folder_id": "If this is needed, it comes from list_folders.",
        "message": None,
    }


def test_a_named_tool_brings_its_chain_and_mentions_no_other_tool():
    export = export_tools(notes(), "anthropic", tools=["share note"])
    assert set(export.names) == {"list_folders", "list_notes_v2", "search_people", "share_note"}
    assert "create_note" not in json.dumps(export.schemas)


def test_a_call_is_restored_to_the_catalogs_names():
    export = export_tools(notes(), "anthropic")
    assert export.restore("share_note", '{"to": "a", "note_id": "n"}') == (
        "share note",
        {"to[]": "a", "note_id": "n"},
    )
    with pytest.raises(TooldepsError, match="Did you mean 'share_note'"):
        export.restore("share_notes", {})
    with pytest.raises(TooldepsError, match="not a JSON object"):
        export.restore("share_note", "[]")


def test_changing_an_export_leaves_the_graph_alone():
    graph = graph_of({"get_it": {"kind": user(schema={"type": "string", "enum": ["a"]})}})
    export_tools(graph, "mcp").schemas[0]["inputSchema"]["properties"]["kind"]["enum"].clear()
    assert graph.tools["get_it"].inputs["kind"]["enum"] == ["a"]


def test_the_mcp_sdk_reads_the_mcp_format():
    read = [McpTool.model_validate(each) for each in export_tools(notes(), "mcp").schemas]
    assert "list_notes.v2" in [tool.name for tool in read]


def test_the_command_writes_schemas_and_the_map_back(cli, tmp_path):
    write_graph(notes(), tmp_path / "output")
    assert "--map FILE" in cli("export", "--format", "anthropic").stderr
    result = cli("export", "--format", "anthropic", "--out", "t.json", "--map", "map.json")
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
    assert len(json.loads((tmp_path / "t.json").read_text())) == 6
    back = json.loads((tmp_path / "map.json").read_text())
    assert back["tools"]["share_note"] == "share note"
    assert back["inputs"] == {"share_note": {"to": "to[]"}}


def test_without_tools_json_the_schemas_are_outlines(cli, tmp_path):
    write_graph(notes(), tmp_path / "output")
    (tmp_path / "output/tools.json").unlink()
    result = cli("export", "--format", "openai-strict", "--tool", "list_notes.v2")
    assert "Run `tooldeps build" in result.stderr
    assert json.loads(result.stdout)[-1]["function"]["parameters"]["properties"] == {
        "folder_id": {
            "type": "string",
            "description": "Get this from list_folders; do not guess it.",
        }
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--format", "opnai"], "Did you mean 'openai'?"),
        (["--format", "dot", "--tool", "get_tim"], "Did you mean 'get_time'?"),
        (["--format", "mcp", "--toolkit", "kits"], "Did you mean 'kit'?"),
        (["--format", "dot", "--map", "m.json"], "go with tool schemas"),
        (["--format", "mcp", "--graph", "nowhere"], "Run `tooldeps build"),
    ],
)
def test_bad_usage_says_what_to_do(cli, tmp_path, arguments, message):
    write_graph(notes(), tmp_path / "output")
    result = cli("export", *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr
