"""`--record`, and the observations that a gateway starts with."""

import json

import pytest

from support.gateway import config, eventually, http_gateway, over_http, over_stdio, shop, tools_of

pytestmark = pytest.mark.anyio


def links_in(path):
    links = json.loads(path.read_text())["links"]
    return [(link["from"]["tool"], link["to"]["tool"], link["input"]) for link in links]


async def redeem_an_order(client):
    """No name or description says that an order's id is a voucher's too."""
    await client.call_tool("list_orders")
    await client.call_tool("redeem_voucher", {"voucher_id": "ord_81KQ2x7"})


async def test_what_one_session_shows_is_in_the_next_ones_graph(tmp_path):
    options = (config(tmp_path, shop=shop()), "--watch-only", "--record", "seen.json")
    async with over_stdio(tmp_path, *options) as client:
        assert "list_orders" not in (await tools_of(client))["redeem_voucher"].description
        await redeem_an_order(client)
    assert links_in(tmp_path / "seen.json") == [("list_orders", "redeem_voucher", "voucher_id")]
    assert "81KQ" not in (tmp_path / "seen.json").read_text()
    async with over_stdio(tmp_path, *options) as client:
        assert "list_orders" in (await tools_of(client))["redeem_voucher"].description
    (tmp_path / "tooldeps.toml").write_text('observed = "seen.json"')
    async with over_stdio(tmp_path, options[0]) as client:
        assert "list_orders" in (await tools_of(client))["redeem_voucher"].description


async def test_it_is_saved_while_the_gateway_runs_and_a_failed_call_shows_nothing(tmp_path):
    servers = config(tmp_path, shop=shop())
    with http_gateway(tmp_path, servers, "--watch-only", "--record", "seen.json") as gateway:
        async with over_http(gateway.url) as client:
            await client.call_tool("get_order", {"order_id": "ord_99XX1q3"})
            await redeem_an_order(client)
        await eventually(lambda: links_in(tmp_path / "seen.json"))
    assert "get_order" not in (tmp_path / "seen.json").read_text()
