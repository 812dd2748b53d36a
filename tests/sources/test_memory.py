import copy
import json
from types import MappingProxyType

import pytest
from mcp import types

import tooldeps
from support.catalog_shapes import mcp_tool, openapi

LIST, CANCEL = mcp_tool("list_orders"), mcp_tool("cancel_order", "order_id")
RECORDS = [LIST, CANCEL]
PLAIN = [{"name": each["name"], "parameters": each["inputSchema"]} for each in RECORDS]
SPEC = openapi(
    {
        "/orders": {"get": {"operationId": "list_orders"}},
        "/orders/{order_id}": {"delete": {"operationId": "cancel_order"}},
    }
)
DOCUMENTS = {
    "mcp": RECORDS,
    "chat": [{"type": "function", "function": each} for each in PLAIN],
    "anthropic": [{"name": each["name"], "input_schema": each["parameters"]} for each in PLAIN],
    "gemini": [{"functionDeclarations": PLAIN}],
    "composio": [
        {"slug": each["name"], "toolkit": {"slug": "shop"}, "input_parameters": each["parameters"]}
        for each in PLAIN
    ],
    "envelope": {"jsonrpc": "2.0", "result": {"tools": RECORDS}},
    "pages": [{"tools": [LIST], "nextCursor": "2"}, {"tools": [CANCEL]}],
    "openapi": SPEC,
}


def list_orders() -> list[dict]:
    """List the orders."""


def cancel_order(order_id: str) -> None:
    """Cancel an order."""


def edges(graph):
    return [(link.producer, link.consumer, link.input) for link in graph.links]


@pytest.mark.parametrize("shape", DOCUMENTS)
def test_a_value_builds_what_its_file_would_and_is_not_changed(tmp_path, shape):
    given = copy.deepcopy(DOCUMENTS[shape])
    (tmp_path / "tools.json").write_text(json.dumps(given))
    graph = tooldeps.build(given, out=tmp_path / "a")
    tooldeps.build(tmp_path / "tools.json", out=tmp_path / "b")
    assert edges(graph) == [("list_orders", "cancel_order", "order_id")]
    for name in ("graph.json", "preconditions.json", "tools.json"):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()
    graph.tools["cancel_order"].inputs["order_id"]["description"] = "changed"
    assert given == DOCUMENTS[shape]


@pytest.mark.parametrize(
    "given",
    [
        [types.Tool.model_validate(each) for each in RECORDS],
        types.ListToolsResult.model_validate({"tools": RECORDS}),
        {"tools": [types.Tool.model_validate(LIST), CANCEL]},
        [list_orders, cancel_order],
        {"list_orders": list_orders, "cancel_order": lambda order_id: None},
        [list_orders, MappingProxyType(CANCEL)],
        (each for each in [[LIST], (cancel_order,)]),
        [
            LIST,
            tooldeps.Tool("cancel_order", "cancel_order", "tools", "", {"required": ["order_id"]}),
        ],
    ],
)
def test_objects_of_any_kind_link_to_each_other(given):
    assert edges(tooldeps.build(given)) == [("list_orders", "cancel_order", "order_id")]


@pytest.mark.parametrize("sources", [[SPEC, RECORDS], [list_orders, cancel_order], "google:tasks"])
def test_the_tools_of_a_graph_build_that_graph_again(sources):
    graph = tooldeps.build(sources)
    before = copy.deepcopy(dict(graph.tools))
    again = tooldeps.build(graph.tools.values())
    assert (again.links, again.nodes) == (graph.links, graph.nodes)
    assert again.tools == graph.tools == before


def test_paths_and_rules_apply_beside_records(tmp_path):
    (tmp_path / "crm.json").write_text(json.dumps([mcp_tool("list_deals")]))
    (tmp_path / "rules.yaml").write_text(
        "version: 1\nforbid:\n- {from: list_orders, to: cancel_order}\n"
    )
    graph = tooldeps.build([LIST, tmp_path / "crm.json", CANCEL], rules=tmp_path / "rules.yaml")
    assert [node.toolkit for node in graph.nodes.values()] == ["tools", "crm", "tools"]
    assert (graph.links, graph.stale_rules) == ((), ())


def test_a_broken_record_is_set_aside_or_fails_a_strict_build(caplog):
    given = [*RECORDS, {"name": "odd", "inputSchema": 5}, {"colour": "red"}]
    assert len(tooldeps.build(given).nodes) == 2
    assert "odd (tools in memory): its input schema is a number" in caplog.text
    with pytest.raises(tooldeps.TooldepsError, match=r"entry 4 .*no name"):
        tooldeps.build(given, strict=True)


def holding_itself(container):
    container.append(container) if isinstance(container, list) else container.update(x=container)
    return container


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ([LIST, 7], "entry 2 is of the type int"),
        (None, "of the type NoneType"),
        (b"[]", "of the type bytes"),
        ([{"name": "a", "inputSchema": {"default": object()}}], "entry 1 is not JSON data"),
        (holding_itself({"name": "a"}), "not JSON data"),
        (holding_itself([LIST]), "holds itself"),
        ({"colour": "red"}, "not a tool catalog: it holds an object with the keys 'colour'"),
        ({"mcpServers": {"a": {"command": "never-started"}}}, "an MCP client's config"),
        ({"tools": []}, "no usable tool"),
        ([], "Nothing to build"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_tool_gets_a_clear_error(given, message):
    with pytest.raises(tooldeps.TooldepsError, match=message):
        tooldeps.build(given)
