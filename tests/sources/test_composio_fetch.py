import asyncio
import json
import os
import threading
import time
from email.utils import formatdate
from pathlib import Path

import pytest

from support.catalog_shapes import slugs
from support.composio_server import HANG_UP, KEY, LATEST, ComposioServer, Reply, composio_tool
from tooldeps import TooldepsError
from tooldeps.clients import composio_api
from tooldeps.sources import load_catalog
from tooldeps.sources.defaults import default_sources

ORDERS = ["list_orders", "get_order", "cancel_order", "list_items", "get_item"]
SLUGS = sorted(f"SHOP_{name.upper()}" for name in ORDERS)
SOON = {"retry-after-ms": "1"}


@pytest.fixture
def server(monkeypatch):
    toolkits = {
        "shop": [composio_tool("shop", name) for name in ORDERS],
        "github": [composio_tool("github", "list_gists")],
    }
    with ComposioServer(toolkits) as running:
        monkeypatch.setenv("COMPOSIO_BASE_URL", running.url)
        monkeypatch.setenv("COMPOSIO_API_KEY", KEY)
        yield running


def page(*tools, **fields):
    return Reply(200, {"items": list(tools), **fields})


def test_all_pages_are_fetched_with_an_explicit_version(server):
    catalog = load_catalog(["composio:shop"])

    assert slugs(catalog) == SLUGS
    assert {tool.version for tool in catalog.tools} == {LATEST}
    assert [query.pop("cursor", None) for query in server.requests] == [None, "at+2=", "at+4="]
    assert all(query == server.requests[0] for query in server.requests)


def test_a_rerun_needs_no_request_and_no_key_until_refreshed(server, monkeypatch):
    first = load_catalog(["composio:shop"])
    server.toolkits["shop"].pop()
    server.requests.clear()
    with monkeypatch.context() as keyless:
        keyless.delenv("COMPOSIO_API_KEY")
        assert load_catalog(["composio:shop"]) == first
        assert load_catalog([f"composio:shop@{LATEST}"]) == first
    assert server.requests == []
    assert len(load_catalog(["composio:shop"], refresh=True).tools) == 4


def test_a_pin_has_its_own_snapshot(server):
    latest = load_catalog(["composio:shop"])
    pinned = load_catalog(["composio:shop"], versions={"shop": "20250101_00"})

    assert {tool.version for tool in pinned.tools} == {"20250101_00"}
    assert load_catalog(["composio:shop@20250101_00"]) == pinned
    assert load_catalog(["composio:shop"]) == latest


def test_another_version_than_the_pin_is_refused_and_the_base_version_warned_of(server):
    old = page({**composio_tool("shop", "a"), "version": "00000000_00"})
    server.script = [old, old]
    with pytest.raises(TooldepsError, match="the API sent 00000000_00"):
        load_catalog(["composio:shop@20250101_00"])
    assert "base version" in load_catalog(["composio:shop"]).warnings[0]


def test_toolkits_are_fetched_side_by_side(server):
    both_asked = threading.Barrier(2, timeout=20)
    server.on_request = lambda query: "cursor" in query or both_asked.wait()
    assert len(load_catalog(["composio:shop", "composio:github"]).tools) == 6


@pytest.mark.parametrize(
    "fault",
    [
        Reply(429, {"message": "Rate limit exceeded."}, SOON),
        Reply(503, "<html>", SOON),
        Reply(400, {}, {"x-should-retry": "true", **SOON}),
        HANG_UP,
    ],
)
def test_a_passing_fault_is_retried_at_the_same_page(server, fault):
    server.script = [None, fault]
    assert slugs(load_catalog(["composio:shop"])) == SLUGS
    assert server.requests[1] == server.requests[2]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ([None, *[Reply(500, {"error": {"message": "Down"}}, SOON)] * 4], "HTTP 500: Down"),
        ([Reply(500, {}, {"x-should-retry": "false"})], "HTTP 500"),
        ([Reply(200, "<html>Sign in")], "not from Composio's API"),
        ([Reply(302, "", {"location": "/elsewhere"})], "HTTP 302"),
        ([Reply(200, {"items": None})], "no list of tools"),
        ([page(next_cursor="a"), page(next_cursor="a")], "repeats a cursor"),
        ([page(composio_tool("shop", "a"), total_items=5)], "announced 5 tools and sent 1"),
        ([page(composio_tool("other", "a"))], "no tools for it"),
        ([page()], "no tools for it"),
    ],
)
def test_a_failed_refresh_keeps_the_last_good_snapshot(server, script, cause):
    good = load_catalog(["composio:shop"])
    server.requests.clear()
    server.script = list(script)

    with pytest.raises(TooldepsError, match=f"composio:shop: .*{cause}.*snapshot is kept"):
        load_catalog(["composio:shop"], refresh=True)
    assert load_catalog(["composio:shop"]) == good
    assert len(server.requests) == len(script)


def test_one_failing_toolkit_does_not_cost_the_others_their_snapshots(server):
    with pytest.raises(TooldepsError, match="composio:shpo"):
        load_catalog(["composio:shpo", "composio:shop"])
    server.requests.clear()
    assert slugs(load_catalog(["composio:shop"])) == SLUGS
    assert server.requests == []


def test_a_repeated_slug_counts_once_and_a_broken_tool_is_set_aside(server):
    tool = composio_tool("shop", "a")
    broken = {**composio_tool("shop", "b"), "input_parameters": "soon"}
    server.script = [page(tool, next_cursor="2"), page(tool, broken, next_cursor="")]
    catalog = load_catalog(["composio:shop"])
    assert (slugs(catalog), [each.name for each in catalog.set_aside]) == (["SHOP_A"], ["SHOP_B"])


def test_a_request_that_must_not_be_retried_is_sent_once(server):
    async def send():
        async with composio_api.open_client() as client:
            await composio_api.request(client, "GET", "/tools", retry=False)

    server.script = [Reply(503, {}, SOON)]
    with pytest.raises(composio_api.ComposioError) as failure:
        asyncio.run(send())
    assert (failure.value.status, len(server.requests)) == (503, 1)


def test_fetching_works_inside_a_running_loop(server):
    async def agent():
        return load_catalog(["composio:shop"])

    assert slugs(asyncio.run(agent())) == SLUGS


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "2"}, 2),
        ({"retry-after": "2", "retry-after-ms": "250"}, 0.25),
        ({"retry-after": "3600"}, None),
        ({"retry-after": "soon"}, None),
        ({}, None),
    ],
)
def test_the_advised_wait(headers, seconds):
    assert composio_api.advised_wait(headers) == seconds


def test_the_advised_wait_may_be_a_date():
    assert 0 < composio_api.advised_wait({"retry-after": formatdate(time.time() + 50)}) <= 50


def test_the_command_fetches_once_and_stores_no_key(server, cli):
    first = cli("fetch", "shop")
    second = cli("fetch", "shop", "--json")

    assert first.stdout == f"shop: 5 tools, version {LATEST} (fetched)\n"
    assert json.loads(second.stdout) == {
        "toolkits": [{"toolkit": "shop", "tools": 5, "version": LATEST, "fromCache": True}]
    }
    assert len(server.requests) == 3
    stored = [path for path in Path(os.environ["TOOLDEPS_CACHE"]).rglob("*") if path.is_file()]
    assert stored
    assert not any(KEY.encode() in path.read_bytes() for path in stored)


def test_the_command_takes_toolkits_and_pins_from_the_config(server, cli, tmp_path):
    config = 'sources = ["composio:shop"]\n[versions]\nshop = "20250101_00"\n'
    (tmp_path / "tooldeps.toml").write_text(config)
    assert cli("fetch").stdout == "shop: 5 tools, version 20250101_00 (fetched)\n"


def test_the_command_draws_a_bar_on_a_terminal(server, cli):
    result = cli("fetch", "shop", env={"FORCE_COLOR": "1", "TERM": "xterm"})
    assert "Fetching shop" in result.stderr
    assert "5/5" in result.stderr


@pytest.mark.parametrize(
    ("env", "cause"),
    [
        ({"COMPOSIO_API_KEY": "ak_wrong_key"}, "HTTP 401"),
        ({"COMPOSIO_API_KEY": "ak_wrong_key\u200b"}, "copy it again"),
        ({"COMPOSIO_API_KEY": ""}, "COMPOSIO_API_KEY is not set"),
        ({"COMPOSIO_BASE_URL": "localhost"}, "COMPOSIO_BASE_URL is not"),
    ],
)
def test_a_wrong_setting_is_explained_without_the_key(server, cli, env, cause):
    result = cli("fetch", "shop", env=env)

    assert result.returncode == 2
    assert cause in result.stderr
    assert "ak_wrong_key" not in result.stderr
    assert len(server.requests) <= 1


def test_the_default_is_composio_with_a_key_or_a_snapshot_and_else_workspace(server, monkeypatch):
    assert default_sources().sources == ("composio:github", "composio:googlesuper")
    with monkeypatch.context() as keyless:
        keyless.delenv("COMPOSIO_API_KEY")
        assert default_sources().sources == ("google:workspace",)
        assert "COMPOSIO_API_KEY is not set" in default_sources().reason
    load_catalog(["composio:github"])
    monkeypatch.delenv("COMPOSIO_API_KEY")
    assert default_sources() == (
        ("composio:github",),
        "Using Composio (github), because a snapshot is cached.",
    )


@pytest.mark.parametrize(
    ("version", "total", "cause"),
    [
        (LATEST, {"total_items": 2}, "announce 3 tools and then 2"),
        (LATEST, {}, "announced 3 tools and sent 2"),
        ("20260404_00", {"total_items": 3}, f"version {LATEST} and then 20260404_00"),
    ],
)
def test_pages_that_disagree_replace_no_snapshot(server, version, total, cause):
    good = load_catalog(["composio:shop"])
    server.script = [
        page({**composio_tool("shop", "a"), "version": LATEST}, next_cursor="2", total_items=3),
        page({**composio_tool("shop", "b"), "version": version}, **total),
    ]
    with pytest.raises(TooldepsError, match=f"{cause}.*snapshot is kept"):
        load_catalog(["composio:shop"], refresh=True)
    assert load_catalog(["composio:shop"]) == good


def test_the_sdks_variable_pins_a_toolkit_that_has_no_other_pin(server, monkeypatch):
    def version(**pins):
        return load_catalog(["composio:shop"], versions=pins).tools[0].version

    monkeypatch.setenv("COMPOSIO_TOOLKIT_VERSION_SHOP", "20250101_00")
    assert (version(), version(shop="20250202_00")) == ("20250101_00", "20250202_00")
    monkeypatch.setenv("COMPOSIO_TOOLKIT_VERSION_SHOP", "the newest")
    with pytest.raises(TooldepsError, match="COMPOSIO_TOOLKIT_VERSION_SHOP: expected"):
        version()


def test_an_error_says_all_that_the_api_advised(server):
    advice = {"errors": [f"{KEY} is odd"], "suggested_fix": "Renew it.", "request_id": "r7"}
    server.script = [Reply(400, {"error": {"message": "Not valid.", **advice}})]
    with pytest.raises(TooldepsError, match=r"Not valid\. \S+ is odd\. Renew it \(request r7") as e:
        load_catalog(["composio:shop"])
    assert KEY not in str(e.value)
