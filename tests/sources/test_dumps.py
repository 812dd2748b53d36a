"""Catalogs as other programs dump them."""

import json

import pytest

from support.catalog_shapes import load_first, mcp_tool, only_tool, slugs
from tooldeps import TooldepsError
from tooldeps.sources import parse_catalog


def reply(*names, **fields):
    return {"jsonrpc": "2.0", "id": 1, "result": {"tools": list(map(mcp_tool, names)), **fields}}


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("headers", ["", "HTTP/1.1 200 OK\ncontent-type: text/event-stream\n\n"])
def test_an_event_stream_reads_as_its_replies(tmp_path, headers, ending):
    spread = "".join(f"data:{line}\n" for line in json.dumps(reply("b"), indent=1).splitlines())
    events = [
        ": keep-alive\n",
        "event: endpoint\ndata: /messages?session=1\n",
        "id: 0\nretry: 500\ndata: \n",
        'data: {"id": 0, "result": {"capabilities": {"tools": {}}}}\n',
        f"event: message\ndata: {json.dumps(reply('a', nextCursor='2'))}\nid: 1\n",
        spread,
        'data: {"method": "notifications/tools/list_changed"}\n',
    ]
    text = (headers + "\n".join(events)).replace("\n", ending)
    catalog = load_first(tmp_path, {"shop.txt": text})
    assert (slugs(catalog), list(catalog.warnings)) == (["a", "b"], [])


def test_a_stream_that_is_cut_short_is_an_error_on_its_line(tmp_path):
    with pytest.raises(TooldepsError, match=r"line 2: .*cut short"):
        load_first(tmp_path, {"shop.txt": f"event: message\ndata: {json.dumps(reply('a'))[:-9]}"})


def test_yaml_that_opens_like_a_stream_is_yaml(tmp_path):
    text = 'id: 7\ndata: {"owner": "me"}\ntools:\n- {name: a, parameters: {}}\n'
    assert slugs(load_first(tmp_path, {"shop.yaml": text})) == ["a"]


@pytest.mark.parametrize("options", [{}, {"exclude_none": True}, {"by_alias": True}])
def test_gemini_declarations_as_the_sdk_dumps_them(options):
    from google.genai import types

    parameters = {
        "type": "OBJECT",
        "properties": {
            "line_ids": {"type": "ARRAY", "items": {"ref": "#/defs/Id"}, "min_items": 1},
            "ref": {"any_of": [{"type": "STRING"}, {"type": "INTEGER", "enum": ["1", "2"]}]},
        },
        "required": ["line_ids"],
        "defs": {"Id": {"type": "STRING", "nullable": True}},
    }
    returned = {"type": "object", "properties": {"refund_id": {"type": "string"}}}
    declared = {"name": "refund", "parameters": parameters, "response_json_schema": returned}
    config = types.GenerateContentConfig(tools=[types.Tool(function_declarations=[declared])])
    tool = only_tool({"config": config.model_dump(mode="json", **options)})

    assert tool.input_schema["properties"] == {
        "line_ids": {"type": "array", "items": {"$ref": "#/$defs/Id"}, "minItems": 1},
        "ref": {"anyOf": [{"type": "string"}, {"type": "integer", "enum": [1, 2]}]},
    }
    assert tool.definitions == {"Id": {"type": ["string", "null"]}}
    assert (tool.required, tool.output_schema) == (["line_ids"], returned)


def test_geminis_own_tools_are_set_aside_beside_declarations():
    declarations = {"function_declarations": [{"name": "ping", "parameters": None}]}
    catalog = parse_catalog({"tools": [{"google_search": {}}, declarations]})
    assert (slugs(catalog), len(catalog.set_aside)) == (["ping"], 1)
