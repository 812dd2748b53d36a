"""Properties that hold from a file's bytes through to the artifacts' bytes."""

import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from support.catalog_shapes import TEXT, json_content, mcp_tool, object_schema, openapi, save
from support.composio_server import composio_tool
from tooldeps import TooldepsError
from tooldeps.builder.assemble import build_graph
from tooldeps.graph.write import render_artifacts
from tooldeps.sources import load_catalog, parse_catalog
from tooldeps.storage.parse import parse_documents
from tooldeps.support.limits import MAX_NESTING

VOCABULARY = """
tools name slug function type object array properties required items $ref $defs allOf anyOf
inputSchema outputSchema parameters openapi 3.0.0 paths get in path body schema order_id
description default enum # #/$defs/Order #/paths kind discovery#restDescription
"""
WORDS = st.sampled_from(VOCABULARY.split())
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | WORDS | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(WORDS, inner, max_size=4),
    max_leaves=15,
)
ORDER = {"$ref": "#/components/schemas/Order"}
ORDERS = object_schema(orders={"type": "array", "items": {"$ref": "#/$defs/Order"}})
LINK = {"operationId": "updateOrder", "parameters": {"id": "$response.body#/0/id"}}
LISTING = {"200": {**json_content({"type": "array", "items": ORDER}), "links": {"a": LINK}}}
UPDATE = {
    "operationId": "updateOrder",
    "tags": ["Orders"],
    "parameters": [{"name": "id", "in": "path", "schema": TEXT}],
    "requestBody": json_content({"allOf": [ORDER, {"oneOf": [{"required": ["total"]}]}]}),
}
METHOD = {
    "id": "shop.orders.get",
    "httpMethod": "GET",
    "path": "orders/{id}",
    "parameters": {"id": {**TEXT, "location": "path", "required": True}},
    "request": {"$ref": "Order"},
}
MCP_TOOLS = [
    mcp_tool("list_orders", outputSchema={**ORDERS, "$defs": {"Order": object_schema("id")}}),
    mcp_tool("search_orders", "query", annotations={"readOnlyHint": True}),
    mcp_tool("search_orders", "phrase"),
    mcp_tool("cancel_order", "order_id", description="Use list_orders first."),
    mcp_tool("cancel_order", "order_id", description="Use list_orders first."),
]
COMPOSIO_TOOLS = [
    composio_tool("shop", "list_orders"),
    composio_tool("shop", "find_orders"),
    composio_tool("shop", "get_order", ["order_id"]),
]
SPEC = openapi(
    {"/orders": {"get": {"responses": LISTING}}, "/orders/{id}": {"put": UPDATE, "delete": {}}},
    components={"schemas": {"Order": object_schema("id", total=TEXT, parent=ORDER)}},
    servers=[{"url": "/v1"}],
    security=[{"oauth": ["orders"]}],
)
DISCOVERY = {
    "kind": "discovery#restDescription",
    "name": "shop",
    "schemas": {"Order": object_schema(id=TEXT)},
    "resources": {"orders": {"methods": {"get": METHOD}}},
}
CATALOGS = {
    "mcp": {"result": {"tools": MCP_TOOLS[:4]}},
    "composio": {"items": COMPOSIO_TOOLS[1:], "total_items": 2},
    "functions": [{"name": "a", "parameters": [{"name": "order_id", "required": True}]}],
    "openapi": SPEC,
    "discovery": DISCOVERY,
}


def artifacts(catalog):
    rendered = render_artifacts(build_graph(catalog.tools), descriptions=True)
    return {name: "".join(pieces) for name, pieces in rendered.items()}


def assert_builds_or_is_refused(load):
    try:
        catalog = load()
    except TooldepsError as error:
        assert "input" in str(error), "the error names its source"
        return
    assert len({tool.slug for tool in catalog.tools}) == len(catalog.tools)
    for text in artifacts(catalog).values():
        json.loads(text, parse_constant=pytest.fail)


def places(value):
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


@given(JSON_VALUES)
def test_no_json_value_gives_a_traceback(value):
    for document in (value, {"tools": [value]}, [{"name": "a", "inputSchema": value}]):
        assert_builds_or_is_refused(lambda document=document: parse_catalog(document, "input"))


@pytest.mark.parametrize("kind", CATALOGS)
@settings(max_examples=150)
@given(data=st.data())
def test_no_json_value_anywhere_in_a_catalog_gives_a_traceback(kind, data):
    document = json.loads(json.dumps(CATALOGS[kind]))
    holder, key = data.draw(st.sampled_from(list(places(document))))
    holder[key] = data.draw(JSON_VALUES)
    assert_builds_or_is_refused(lambda: parse_catalog(document, "input"))


@given(
    data=st.data(), dump=st.sampled_from([json.dumps, yaml.safe_dump]), junk=st.binary(max_size=4)
)
def test_no_damage_to_a_file_gives_a_traceback(tmp_path, data, dump, junk):
    content = dump(SPEC).encode()
    start, end = sorted(data.draw(st.integers(0, len(content))) for _ in range(2))
    (tmp_path / "input").write_bytes(content[:start] + junk + content[end:])
    assert_builds_or_is_refused(lambda: load_catalog([tmp_path / "input"]))


def test_the_deepest_schema_that_is_accepted_also_builds():
    schema = TEXT
    for _ in range(MAX_NESTING - 3):
        schema = {"items": schema}
    tool = {"name": "get_order", "inputSchema": object_schema(order_id=schema)}
    catalog = parse_catalog([{**tool, "outputSchema": object_schema(id=schema)}])
    assert "get_order" in artifacts(catalog)["graph.json"]


@settings(max_examples=25)
@given(random=st.randoms(use_true_random=False))
def test_the_order_of_tools_and_files_does_not_change_the_artifacts(tmp_path, random):
    def shuffled(items):
        return random.sample(list(items), len(items))

    files = {"shop.json": MCP_TOOLS, "a.json": COMPOSIO_TOOLS, "b.json": SPEC, "c.json": DISCOVERY}
    expected = artifacts(load_catalog(save(tmp_path, files)))
    paths = {path: dict(shuffled(item.items())) for path, item in shuffled(SPEC["paths"].items())}
    files["b.json"] = {**SPEC, "paths": paths}
    files |= {"shop.json": shuffled(MCP_TOOLS), "a.json": shuffled(COMPOSIO_TOOLS)}

    assert '"from": "list_orders"' in expected["graph.json"]
    assert artifacts(load_catalog(shuffled(save(tmp_path, files)))) == expected


@given(
    st.recursive(
        st.none() | st.booleans() | st.integers() | st.text(),
        lambda inner: st.lists(inner) | st.dictionaries(st.text("abc"), inner),
        max_leaves=10,
    )
)
def test_json_is_read_alike_by_the_yaml_parser(value):
    assert parse_documents(f"key: {json.dumps(value)}", "input") == [{"key": value}]
