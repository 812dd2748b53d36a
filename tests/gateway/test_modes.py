"""What each mode lists, and the tools that stand in for a large catalog."""

import json
import re

import pytest
from mcp import MCPError

import tooldeps
from support.gateway import (
    config,
    http_gateway,
    lines_of,
    over_http,
    over_stdio,
    said,
    shop,
    tools_of,
)

pytestmark = pytest.mark.anyio


def large_catalog(folder):
    def tool(name, description, **inputs):
        schema = {"type": "object", "properties": inputs, "required": list(inputs)[:1]}
        return {"name": name, "description": description, "inputSchema": schema}

    wordy = {f"note_{n}": {"type": "string", "description": "A note. " * 400} for n in range(30)}
    tools = [tool(f"list_kind{n}s", f"List every kind{n}.") for n in range(60)] + [
        tool("list_parcels", "List the parcels."),
        tool("ship_parcel", "Ship a parcel.", parcel_id={"type": "string"}, **wordy),
        tool(
            "manage_depot",
            "Work with a depot.",
            action={"type": "string", "enum": ["list", "delete"]},
        ),
    ]
    path = folder / "post.json"
    path.write_text(json.dumps({"tools": tools}))
    return path


@pytest.fixture(scope="module")
def searched(tmp_path_factory):
    folder = tmp_path_factory.mktemp("search")
    servers = config(folder, shop=shop(CALLS=str(folder / "calls")))
    with http_gateway(folder, servers, large_catalog(folder)) as gateway:
        yield gateway


async def test_all_mode_lists_real_tools_under_names_that_every_client_takes(tmp_path):
    servers = config(tmp_path, **{"my.shop": shop("odd"), "other": shop()})
    async with over_stdio(tmp_path, servers) as client:
        tools = await tools_of(client)
        assert all(re.fullmatch(r"[\w-]{1,64}", f"mcp__tooldeps__{name}") for name in tools)
        assert {"my_shop_list_orders", "other_list_orders", "no_schema"} < tools.keys()
        assert await said(client, "files_read_v2") == '{"done": "files:read/v2"}'
        assert await said(client, "list_rows") == "[1,2]"
        long_name = next(name for name in tools if name.startswith("list_very"))
        assert "very_long_things" in await said(client, long_name)
        refusal = await said(client, "other_cancel_order", order_id="ord_99XX1q3")
        assert "other_list_orders" in refusal
        assert "other:" not in refusal
    cancel = tools["other_cancel_order"]
    assert cancel.annotations.model_dump(exclude_none=True) == {"destructive_hint": True}
    assert cancel.input_schema["properties"] == {"order_id": {"type": "string"}}
    assert re.match(r"Cancel an order.\n\n`order_id`: .*other_list_orders", cancel.description)
    assert tools["other_frobnicate"].annotations is None
    assert tools["loose"].input_schema == {"type": "object", "properties": {"anything": {}}}
    assert tools["list_rows"].output_schema is tools["list_cells"].output_schema is None
    # Clients cut a description at 2 KB.
    assert "my_shop_list_orders" in tools["ship_order"].description[:2048]
    assert "a malformed entry" in (tmp_path / "stderr").read_text()


async def test_a_large_catalog_is_searched_by_default_through_annotated_tools(searched):
    async with over_http(searched.url) as client:
        tools = await tools_of(client)
        await client.call_tool("search_tools", {"request": "cancel my order"})
        assert await tools_of(client) == tools
    hints = {name: tool.annotations.read_only_hint for name, tool in tools.items()}
    assert hints == {
        "search_tools": True,
        "needs": True,
        "call_read_tool": True,
        "call_write_tool": False,
    }
    assert tools["call_write_tool"].annotations.destructive_hint


async def test_search_gives_schemas_with_prerequisites_and_calls_pass_the_guard(searched):
    async with over_http(searched.url) as client:
        found = json.loads(await said(client, "search_tools", request="cancel my order"))["tools"]
        assert (found[0]["name"], found[0]["callWith"]) == ("cancel_order", "call_write_tool")
        assert found[0]["inputSchema"]["required"] == ["order_id"]
        lookup = next(each for each in found if each["name"] == "list_orders")
        assert "cancel_order" in lookup["neededBy"]
        chain = json.loads(await said(client, "needs", tool="cancel_order"))
        assert [step["tool"] for step in chain["steps"]] == ["list_orders", "cancel_order"]

        cancel = {"tool": "cancel_order", "arguments": {"order_id": "ord_81KQ2x7"}}
        assert "Blocked" in await said_to(client, "call_write_tool", cancel)
        await said_to(client, "call_read_tool", {"tool": "list_orders"})
        assert "cancelled" in await said_to(client, "call_write_tool", cancel)


async def said_to(client, wrapper, given):
    return (await client.call_tool(wrapper, given)).content[0].text


async def test_the_read_tool_runs_nothing_that_may_write(searched):
    before = lines_of(searched.folder / "calls")
    async with over_http(searched.url) as client:

        def read(tool, **arguments):
            return said_to(client, "call_read_tool", {"tool": tool, "arguments": arguments})

        assert "Use call_write_tool" in await read("cancel_order", order_id="ord_81KQ2x7")
        assert "Use call_write_tool" in await read("frobnicate")
        assert "Use call_write_tool" in await read("manage_depot", action="delete")
        assert "Nothing can call" in await read("manage_depot", action="list")
        assert "Did you mean 'list_orders'?" in await read("list_ordres")
    assert lines_of(searched.folder / "calls") == before


@pytest.mark.parametrize(
    "given",
    [
        {"tool": "get_order", "order_id": "7"},
        {"name": "get_order", "arguments": {"order_id": "7"}},
        {"tool": "get_order", "args": '{"order_id": "7"}'},
        {"arguments": {"tool": "get_order", "arguments": {"order_id": "7"}}},
    ],
)
async def test_a_misshapen_call_is_shown_its_right_shape(searched, given):
    async with over_http(searched.url) as client:
        answer = await said_to(client, "call_read_tool", given)
    assert answer.endswith('{"tool":"get_order","arguments":{"order_id":"7"}}')


async def test_the_budget_shortens_schemas_and_keeps_the_tools_of_plain_search(searched):
    graph = tooldeps.build([searched.folder / "servers.json", searched.folder / "post.json"])
    expected = tooldeps.search(graph, "ship a parcel", model=False).slugs
    async with over_http(searched.url) as client:
        for budget in (500, 6000, 10**9):
            answer = await said(client, "search_tools", request="ship a parcel", max_tokens=budget)
            assert len(answer) <= 4 * min(budget, 20_000)
            found = json.loads(answer)["tools"]
            assert [each["name"] for each in found] == expected
            assert ("inputSchema" in found[0]) == (budget > 500)


@pytest.mark.parametrize("mode", ["all", "search"])
async def test_an_allowlist_hides_tools_from_lists_advice_and_calls(tmp_path, mode):
    (tmp_path / "allowed.txt").write_text("shop:get_*\ncancel_order\ncancle\n")
    servers = config(tmp_path, shop=shop(CALLS=str(tmp_path / "calls")))
    async with over_stdio(tmp_path, servers, "--tools", "allowed.txt", "--mode", mode) as client:
        with pytest.raises(MCPError, match="Unknown tool"):
            await client.call_tool("list_orders")
        if mode == "all":
            shown = str(await tools_of(client))
            shown += await said(client, "cancel_order", order_id="ord_99XX1q3")
        else:
            assert "No tool" in await said_to(client, "call_write_tool", {"tool": "list_orders"})
            shown = await said(client, "search_tools", request="list orders and cancel one")
            shown += await said_to(client, "needs", {"tool": "cancel_order"})
    assert "cancel_order" in shown
    assert "list_orders" not in shown
    assert lines_of(tmp_path / "calls") == []
    assert "no tool is named 'cancle'" in (tmp_path / "stderr").read_text()
