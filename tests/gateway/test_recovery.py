"""Slow, dead and restarted servers, and what is left when the gateway ends."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest
from mcp import MCPError

from support.gateway import (
    COMMAND,
    HERE,
    config,
    eventually,
    http_gateway,
    is_running,
    lines_of,
    over_http,
    over_stdio,
    said,
    shop,
    text_of,
    tools_of,
)
from support.http_server import http_server

pytestmark = pytest.mark.anyio


async def pids_of(client):
    return json.loads(await said(client, "get_pids"))


async def test_a_server_stays_open_comes_back_and_gets_no_write_twice(tmp_path):
    calls = tmp_path / "calls"
    servers = config(
        tmp_path,
        shop=shop(CALLS=str(calls), SHOP_KEY="sk-very-secret"),
        gone={"command": str(tmp_path / "no-such-program")},
    )
    async with over_stdio(tmp_path, servers) as client:
        assert "cannot start" in client.instructions
        first = await pids_of(client)
        assert await pids_of(client) == first

        crashed = await client.call_tool("create_crash")
        assert crashed.is_error
        assert "may have taken effect" in text_of(crashed)
        assert "the disk is on fire, said ***" in text_of(crashed)
        assert await pids_of(client) != first

        assert "done" in await said(client, "get_after_crash")

        (pid,) = await pids_of(client)
        os.kill(pid, signal.SIGKILL)
        await eventually(lambda: (tmp_path / "stderr").read_text().count("'shop'") == 3)
        assert "done" in await said(client, "frobnicate")
    made = [call for call in lines_of(calls) if call != "get_pids"]
    assert made == ["create_crash", "get_after_crash", "get_after_crash", "frobnicate"]
    assert "sk-very-secret" not in (tmp_path / "stderr").read_text()


async def test_a_slow_server_holds_up_nobody_and_is_listed_from_memory_next_time(tmp_path):
    gate = tmp_path / "gate"
    servers = config(tmp_path, quick=shop(), slow=shop("odd", GATE=str(gate)))
    heard = []

    async def hear(notice):
        heard.append(notice.method)

    async def lists(client, name):
        return name in await tools_of(client)

    async with over_stdio(tmp_path, servers, wait=1, message_handler=hear) as client:
        await eventually(lambda: lists(client, "list_orders"))
        assert "ship_order" not in await tools_of(client)
        with pytest.raises(MCPError, match="'slow' is still starting"):
            await client.call_tool("ship_order")
        heard.clear()
        gate.touch()
        await eventually(lambda: "notifications/tools/list_changed" in heard)
        await eventually(lambda: lists(client, "slow_list_orders"))
        # The clash has renamed it, and a client that ignores notices still has the old name.
        assert "ord_81KQ2x7" in await said(client, "list_orders")
    gate.unlink()
    async with over_stdio(tmp_path, servers, wait=1) as client:
        assert "ship_order" in await tools_of(client)


@pytest.mark.parametrize("arguments", [(), ("silent",)])
async def test_a_changed_list_updates_the_graph_and_keeps_the_ledger(tmp_path, arguments):
    async with over_stdio(tmp_path, config(tmp_path, shop=shop(*arguments))) as client:
        await client.call_tool("list_orders")
        await client.call_tool("add_refunds")
        assert "done" in await said(client, "refund_order", order_id="ord_81KQ2x7")
        assert "Blocked" in await said(client, "refund_order", order_id="ord_99XX1q3")
        assert "list_orders" in (await tools_of(client))["refund_order"].description


async def test_refused_credentials_are_named_and_never_just_empty_the_list(tmp_path):
    is_valid = []

    def answer(request):
        message = json.loads(request.body or "{}")
        if not is_valid:
            return 401, {}
        if "id" not in message:
            return (202 if message else 405), b""
        results = {
            "initialize": {
                "protocolVersion": "2025-06-18",
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "mail", "version": "1"},
            },
            "tools/list": {"tools": [{"name": "list_mail", "inputSchema": {"type": "object"}}]},
            "tools/call": {"content": [{"type": "text", "text": "no mail"}]},
        }
        reply = {"error": {"code": -32601, "message": "Method not found"}}
        if message["method"] in results:
            reply = {"result": results[message["method"]]}
        return 200, {"jsonrpc": "2.0", "id": message["id"], **reply}

    async def lists_mail():
        try:
            return "list_mail" in await tools_of(client)
        except MCPError:
            return False

    with http_server(answer) as mail:
        remote = {"url": f"{mail.url}/mcp", "headers": {"Authorization": "Bearer sk-expiring"}}
        async with over_stdio(tmp_path, config(tmp_path, mail=remote)) as client:
            with pytest.raises(MCPError, match="'mail': it answered HTTP 401"):
                await client.list_tools()
            is_valid.append(True)
            await eventually(lists_mail)
            is_valid.clear()
            assert "HTTP 401" in await said(client, "list_mail")
            assert "list_mail" in await tools_of(client)
            is_valid.append(True)

            async def works():
                return await said(client, "list_mail") == "no mail"

            await eventually(works)


@contextmanager
def remote_server(era, port=0):
    command = [sys.executable, HERE / "rich_server.py", era, str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            yield int(process.stdout.readline())
        finally:
            process.kill()


@pytest.mark.parametrize("era", ["old", "new"])
async def test_a_remote_server_that_restarted_gets_the_next_call_once(tmp_path, era):
    with remote_server(era) as port:
        source = f"mcp:http://127.0.0.1:{port}/mcp"
        session = over_stdio(tmp_path, source)
        client = await session.__aenter__()
        await client.call_tool("state")
    try:
        with remote_server(era, port):
            assert (await client.call_tool("state")).structured_content["calls"] == 1
        down = await said(client, "state")
        assert "cannot reach it" in down
        assert "Nothing was done" in down
    finally:
        await session.__aexit__(None, None, None)


async def test_no_descendant_outlives_a_gateway_whose_client_left(tmp_path):
    async with over_stdio(tmp_path, config(tmp_path, shop=shop("forks"))) as client:
        pids = await pids_of(client)
        assert [is_running(pid) for pid in pids] == [True, True]
    await eventually(lambda: not any(map(is_running, pids)))


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
async def test_no_descendant_outlives_a_gateway_that_was_killed(tmp_path, ending):
    with http_gateway(tmp_path, config(tmp_path, shop=shop("forks", "lingers"))) as gateway:
        async with over_http(gateway.url) as client:
            pids = await pids_of(client)
        gateway.send_signal(ending)
        await eventually(lambda: gateway.poll() is not None and not any(map(is_running, pids)))


async def test_a_gateway_in_the_config_that_it_fronts_does_not_start_itself(tmp_path):
    path = tmp_path / "servers.json"
    wrapper = tmp_path / "start.sh"
    wrapper.write_text(f'exec "$@" gateway {path}')
    config(
        tmp_path,
        shop=shop(),
        plainly={"command": COMMAND[0], "args": [*COMMAND[1:], str(path)]},
        disguised={"command": "sh", "args": [str(wrapper), *COMMAND[:-1]]},
    )
    async with over_stdio(tmp_path, path) as client:
        assert "list_orders" in await tools_of(client)
    stderr = (tmp_path / "stderr").read_text()
    assert "plainly" not in stderr
    assert "'disguised'" in stderr
    assert "Take the gateway's own entry out" in stderr
