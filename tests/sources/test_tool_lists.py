import copy
import json

import pytest

from support.catalog_shapes import TEXT, mcp_tool, object_schema, only_tool, slugs
from support.composio_server import composio_tool
from tooldeps.sources import parse_catalog

SCHEMA = object_schema("order_id", note=TEXT)
MCP = {"name": "cancel", "description": "Cancel it.", "inputSchema": SCHEMA}
FUNCTION = {"name": "cancel", "description": "Cancel it.", "parameters": SCHEMA}
BEDROCK = {"toolSpec": {**MCP, "inputSchema": {"json": SCHEMA}}}
FIELDS = {"order_id": {"type": "string", "required": True}, "note": {"type": "str"}}


@pytest.mark.parametrize(
    ("document", "source"),
    [
        ([MCP], "mcp"),
        (MCP, "mcp"),
        ({"tools": [MCP]}, "mcp"),
        ({"tools": {"cancel": MCP}}, "mcp"),
        ({"jsonrpc": "2.0", "id": 1, "result": {"tools": [MCP]}}, "mcp"),
        ([{"result": {"capabilities": {"tools": {}}}}, {"result": {"tools": [MCP]}}], "mcp"),
        ([FUNCTION], "openai"),
        ([{"type": "function", "function": FUNCTION}], "openai"),
        ([{"type": "function", **FUNCTION}], "openai"),
        ([{"type": "namespace", "name": "shop", "tools": [FUNCTION]}], "openai"),
        ({"model": "m", "messages": [], "functions": [FUNCTION]}, "openai"),
        ({"tools": [{"functionDeclarations": [FUNCTION]}]}, "openai"),
        ([{**FUNCTION, "parameters": json.dumps(SCHEMA)}], "openai"),
        ([{**FUNCTION, "parameters": FIELDS}], "openai"),
        ([{**FUNCTION, "parameters": [{"name": n, **f} for n, f in FIELDS.items()]}], "openai"),
        ([{"name": "cancel", "description": "Cancel it.", "query_parameters": FIELDS}], "openai"),
        ([{"name": "cancel", "description": "Cancel it.", "input_schema": SCHEMA}], "anthropic"),
        ({"toolConfig": {"tools": [BEDROCK]}}, "mcp"),
    ],
)
def test_every_shape_gives_the_same_tool(document, source):
    untouched = copy.deepcopy(document)
    tool = only_tool(document)

    assert (tool.slug, tool.toolkit, tool.source) == ("cancel", "tools", source)
    assert (tool.description, tool.input_schema) == ("Cancel it.", SCHEMA)
    assert document == untouched


def test_the_written_schema_is_kept_only_where_normalising_changed_it():
    written = object_schema(note={"type": "str", "required": True})

    assert only_tool([{**MCP, "inputSchema": written}]).written_schema == written
    assert only_tool([{"slug": "SHOP_X", "input_parameters": written}]).written_schema == written
    assert only_tool([MCP]).written_schema is None
    assert only_tool([{**FUNCTION, "parameters": FIELDS}]).written_schema is None


def test_fields_may_be_called_like_keywords():
    fields = {"type": {"type": "string", "required": True}, "title": {"type": "string"}}
    tool = only_tool([{"name": "add", "parameters": fields, "output_parameters": fields}])

    assert (list(tool.inputs), tool.required) == (["type", "title"], ["type"])
    assert list(tool.output_schema["properties"]) == ["type", "title"]


def test_a_benchmarks_answers_are_not_read():
    answers = {"func_type": "core", "depends_on": [{"name": "sign_in"}]}
    assert only_tool([{**FUNCTION, **answers}]) == only_tool([FUNCTION])


@pytest.mark.parametrize(
    "schema",
    [
        None,
        {},
        True,
        [],
        {"type": "object"},
        {"properties": []},
        {"properties": None, "required": None},
    ],
)
def test_a_tool_without_inputs(schema):
    tool = only_tool([{"name": "ping", "inputSchema": schema}])
    assert tool.input_schema == object_schema()


@pytest.mark.parametrize(
    ("hints", "read_only", "destructive"),
    [
        (None, None, None),
        ({"readOnlyHint": False}, False, None),
        ({"readOnlyHint": False, "destructiveHint": True}, False, True),
        ({"readOnlyHint": True, "destructiveHint": True}, True, None),
    ],
)
def test_mcp_hints(hints, read_only, destructive):
    tool = only_tool([{**MCP, "annotations": hints}])
    assert (tool.read_only, tool.destructive) == (read_only, destructive)


@pytest.mark.parametrize(
    ("record", "name", "reason"),
    [
        (None, "entry 1", "it is null, not an object"),
        ({"inputSchema": {}}, "entry 1", "it has no name"),
        ({"name": " ", "inputSchema": {}}, " ", "it has no name"),
        ({"name": "x", "inputSchema": "soon"}, "x", "input schema is text"),
        ({"name": "x", "inputSchema": {"type": "array"}}, "x", "has the type array"),
        ({"name": "x", "inputSchema": {"properties": ["id"]}}, "x", "'properties' is a list"),
        ({"name": "x", "inputSchema": {"required": 3}}, "x", "'required' is a number"),
        ({"slug": "SHOP_X", "input_parameters": 3}, "SHOP_X", "input schema is a number"),
        ({"type": "web_search"}, "web_search", "provider's own"),
    ],
)
def test_one_broken_tool_is_set_aside(record, name, reason):
    catalog = parse_catalog([record, MCP])

    assert slugs(catalog) == ["cancel"]
    [entry] = catalog.set_aside
    assert entry.name == name
    assert reason in entry.reason


def test_inputs_behind_a_dangling_ref_are_reported_as_unknown():
    catalog = parse_catalog([{"name": "x", "inputSchema": {"$ref": "#/$defs/Gone"}}])
    assert slugs(catalog) == ["x"]
    assert "the inputs of x are unknown" in catalog.warnings[0]


@pytest.mark.parametrize(
    ("document", "is_partial"),
    [
        ({"tools": [MCP], "nextCursor": "2"}, True),
        ({"tools": [MCP], "nextCursor": None}, False),
        ([{"tools": [MCP], "nextCursor": "2"}, {"tools": [mcp_tool("b")]}], False),
        ({"items": [composio_tool("shop", "a")], "next_cursor": "2"}, True),
        ({"items": [composio_tool("shop", "a")], "next_cursor": None, "total_items": 21}, True),
        ({"items": [composio_tool("shop", "a")], "next_cursor": "", "total_items": 1}, False),
    ],
)
def test_a_list_that_is_one_page_is_warned_of(document, is_partial):
    assert any("only one page" in text for text in parse_catalog(document).warnings) == is_partial


def test_composio_fields_in_either_spelling():
    raw = composio_tool("shop", "get_order", ["order_id"])
    raw |= {"tags": ["readOnlyHint"], "scopes": ["orders"], "version": "1"}
    camel = {key: raw[key] for key in ("slug", "name", "description", "tags", "scopes", "version")}
    camel |= {
        "inputParameters": raw["input_parameters"],
        "outputParameters": raw["output_parameters"],
        "toolkitSlug": "SHOP",
    }
    tool = only_tool([raw])

    assert tool == only_tool({"slug": "shop", "tools": [camel]})
    assert (tool.toolkit, tool.title, tool.scopes) == ("shop", "get order", ("orders",))
    assert (tool.read_only, tool.destructive, tool.deprecated) == (True, None, False)
    assert only_tool([{**raw, "is_deprecated": True}]).deprecated


@pytest.mark.parametrize(
    "toolkits",
    [
        {"shop": ["LIST_ORDERS", "GET_ORDER"]},
        {"shop": ["GET_ORDER", "GET_ITEM", "GET_USER"]},
        {"one_drive": ["LIST_FILES", "GET_FILE", "COPY_FILE"]},
        {"zoho_books": ["LIST_BILLS"], "zoho_desk": ["LIST_TICKETS"]},
        {"_2chat": ["LIST_CHATS"], "text_to_pdf": ["CONVERT", "DOWNLOAD_FILE", "START_JOB"]},
    ],
)
def test_a_composio_toolkit_is_inferred_from_slugs(toolkits):
    expected = {f"{kit.upper()}_{name}": kit for kit, names in toolkits.items() for name in names}
    catalog = parse_catalog([{"slug": slug, "input_parameters": {}} for slug in expected])
    assert {tool.slug: tool.toolkit for tool in catalog.tools} == expected
