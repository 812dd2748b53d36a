"""The guard's policy where the user's words cannot be seen, and the hook that shows them."""

import json
import subprocess
import sys

import pytest

from support.gateway import (
    ERAS,
    OTHER_TOKEN,
    config,
    environment,
    http_gateway,
    lines_of,
    over_http,
    over_stdio,
    person,
    said,
    shop,
)

pytestmark = pytest.mark.anyio
LISTED, ARCHIVED, INVENTED = "ord_81KQ2x7", "ord_07ZZ4w8", "ord_99XX1q3"


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guard")
    servers = config(folder, shop=shop(CALLS=str(folder / "calls")))
    with http_gateway(folder, servers, "--log", "verdicts.jsonl") as gateway:
        yield gateway


@pytest.fixture
def gateway(running):
    running.calls, running.log = running.folder / "calls", running.folder / "verdicts.jsonl"
    running.calls.write_text("")
    running.log.write_text("")
    return running


def actions(log):
    return [json.loads(line)["action"] for line in lines_of(log)]


async def cancel(client, order):
    return await said(client, "cancel_order", order_id=order)


def hook(folder, event, *arguments):
    command = [sys.executable, "-X", "importtime", "-m", "tooldeps", "hook", *arguments]
    text = event if isinstance(event, str) else json.dumps(event)
    return subprocess.run(
        command, input=text, env=environment(folder), capture_output=True, text=True
    )


@pytest.mark.parametrize("mode", ERAS)
async def test_an_invented_id_never_reaches_the_server_and_a_listed_one_does(gateway, mode):
    async with over_http(gateway.url, mode=mode) as client:
        refused = await cancel(client, INVENTED)
        assert refused.startswith("Blocked")
        assert "list_orders" in refused
        await client.call_tool("list_orders")
        assert "cancelled" in await cancel(client, LISTED)
        assert "Blocked" in await cancel(client, INVENTED)
    assert lines_of(gateway.calls) == ["list_orders", "cancel_order"]
    first = json.loads(lines_of(gateway.log)[0])
    assert (first["action"], first["tool"]) == ("blocked", "cancel_order")
    assert first["findings"][0]["input"] == "order_id"
    assert first["findings"][0]["callFirst"] == ["list_orders"]
    assert "ord_" not in gateway.log.read_text()


async def test_a_read_vouches_for_a_pasted_id_only_if_it_succeeds(gateway):
    async with over_http(gateway.url) as client:
        assert "get_order" in await cancel(client, ARCHIVED)
        assert "archived" in await said(client, "get_order", order_id=ARCHIVED)
        assert "cancelled" in await cancel(client, ARCHIVED)
        assert (
            await said(client, "get_order", order_id=INVENTED) == f"There is no order '{INVENTED}'"
        )
        assert "Blocked" in await cancel(client, INVENTED)


@pytest.mark.parametrize("mode", ERAS)
async def test_the_person_is_asked_once_where_the_client_can_ask(gateway, mode):
    agreeing, refusing, absent = person(), person("decline"), person("cancel")
    async with over_http(gateway.url, mode=mode, elicitation_callback=agreeing) as client:
        assert "cancelled" in await cancel(client, ARCHIVED)
        assert "cancelled" in await cancel(client, ARCHIVED)
    async with over_http(gateway.url, mode=mode, elicitation_callback=refusing) as client:
        assert "did not confirm" in await cancel(client, ARCHIVED)
    async with over_http(gateway.url, mode=mode, elicitation_callback=absent) as client:
        assert "get_order" in await cancel(client, ARCHIVED)
    (question,) = agreeing.asked
    assert ARCHIVED in question
    assert lines_of(gateway.calls) == ["cancel_order"] * 2
    assert actions(gateway.log) == ["confirmed", "declined", "blocked"]


async def test_an_id_that_no_lookup_could_vouch_for_waits_for_the_person(gateway):
    async with over_http(gateway.url) as client:
        refusal = await said(client, "redeem_voucher", voucher_id="vch_7Hq2LmX9")
        assert lines_of(gateway.calls) == []
        command = refusal.rpartition("terminal of their own: ")[2].replace("VALUE", "vch_7Hq2LmX9")
        subprocess.run(command, shell=True, check=True, env={}, capture_output=True)
        assert "done" in await said(client, "redeem_voucher", voucher_id="vch_7Hq2LmX9")
    assert actions(gateway.log) == ["blocked"]


async def test_the_last_id_of_a_long_result_is_known_to_the_next_write(gateway):
    orders = [{"id": f"ord_{number:05}Kq7"} for number in range(2000)]
    async with over_http(gateway.url) as client:
        await client.call_tool(
            "frobnicate", {"unpack": json.dumps({"orders": orders}).encode().hex()}
        )
        await client.call_tool("get_order", {"order_id": ARCHIVED})  # it is read in its turn
        assert "cancelled" in await cancel(client, ARCHIVED)
        assert "cancelled" in await cancel(client, orders[-1]["id"])
        assert "Blocked" in await cancel(client, INVENTED)


async def test_schema_faults_are_the_servers_to_judge(gateway):
    async with over_http(gateway.url) as client:
        await client.call_tool("get_order", {"surplus": 1})
    assert lines_of(gateway.calls) == ["get_order"]
    assert actions(gateway.log) == []


@pytest.mark.parametrize("arguments", [{}, {"order_id": " "}, {"order_id": None}, {"order": 7}])
async def test_a_write_that_has_lost_its_target_is_not_sent(gateway, arguments):
    async with over_http(gateway.url) as client:
        assert "`order_id` is required" in await said(client, "cancel_order", **arguments)
    assert lines_of(gateway.calls) == []


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"mode": "legacy"}, {"mode": "legacy"}),
        ({}, {"token": OTHER_TOKEN}),
        ({"headers": {"Tooldeps-Client": "a"}}, {"headers": {"Tooldeps-Client": "b"}}),
    ],
)
async def test_each_client_has_a_ledger_of_its_own(gateway, one, other):
    async with (
        over_http(gateway.url, name="same", **one) as first,
        over_http(gateway.url, name="same", **other) as second,
    ):
        await first.call_tool("list_orders")
        assert "Blocked" in await cancel(second, LISTED)
        assert "cancelled" in await cancel(first, LISTED)


async def test_watch_only_blocks_nothing_and_asks_nothing(tmp_path):
    asker = person("decline")
    servers = config(tmp_path, shop=shop())
    async with over_stdio(tmp_path, servers, "--watch-only", elicitation_callback=asker) as client:
        assert "cancelled" in await cancel(client, INVENTED)
    assert asker.asked == []
    assert actions(tmp_path / "stderr") == ["would-block"]


async def test_the_hook_hands_over_prompts_and_nothing_else(tmp_path):
    events = {
        "UserPromptSubmit": "",
        "BeforeAgent": "",
        "beforeSubmitPrompt": '{"continue": true}\n',
    }
    async with over_stdio(tmp_path, config(tmp_path, shop=shop())) as client:
        for number, (name, answer) in enumerate(events.items()):
            order = f"ord_4{number}PA7c{number}"
            assert "Blocked" in await cancel(client, order)
            done = hook(tmp_path, {"hook_event_name": name, "prompt": f"Cancel {order}, please"})
            assert (done.returncode, done.stdout) == (0, answer)
            assert "cancelled" in await cancel(client, order)

        call = {"tool_name": "mcp__tooldeps__cancel_order", "tool_input": {"order_id": INVENTED}}
        done = hook(tmp_path, {"hook_event_name": "PreToolUse", "prompt": INVENTED, **call})
        assert (done.returncode, done.stdout) == (0, "")
        assert "Blocked" in await cancel(client, INVENTED)
        assert "Blocked" in await said(client, "redeem_voucher", voucher_id="vch_7Hq2LmX9")

        assert hook(tmp_path, "", "--text", INVENTED).stdout == "Told 1 gateway.\n"
        assert "cancelled" in await cancel(client, INVENTED)
    stored = [path.read_bytes() for path in (tmp_path / "c").rglob("*") if path.is_file()]
    assert stored
    assert not any(b"please" in data for data in stored)
    assert hook(tmp_path, "", "--text", INVENTED).returncode == 2


def test_the_hook_loads_neither_the_engine_nor_the_sdk_and_never_blocks_a_prompt(tmp_path):
    done = hook(tmp_path, {"hook_event_name": "UserPromptSubmit", "prompt": "No gateway runs"})
    assert (done.returncode, done.stdout) == (0, "")
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "tooldeps.gateway.inbox" in loaded
    assert loaded.isdisjoint({"mcp", "pydantic", "asyncio", "tooldeps.graph", "tooldeps.catalog"})
    for broken in ("", "[1]", "{}", "[" * 100_000):
        done = hook(tmp_path, broken)
        assert (done.returncode, done.stdout) == (1, "")
        assert "error: stdin: not a hook's event" in done.stderr
