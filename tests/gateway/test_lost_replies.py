"""A write is sent once, whatever becomes of its reply."""

import json
import sys

import pytest

from support.catalogs import tool
from support.gateway import config, over_stdio, said
from support.http_server import http_server

pytestmark = pytest.mark.anyio
INFO = {"serverInfo": {"name": "mail", "version": "1"}, "capabilities": {"tools": {}}}
RESULTS = {
    "initialize": {"protocolVersion": "2025-06-18", **INFO},
    "tools/list": {"tools": [tool("send_note", "text")]},
    "ping": {},
}
GARBLING = f"""
import json, sys
for request in map(json.loads, sys.stdin):
    reply = {{"jsonrpc": "2.0", "id": request.get("id"), "result": {RESULTS}.get(request["method"])}}
    if request["method"] == "tools/call":
        print(request["params"]["arguments"]["text"].replace("ID", str(request["id"])), flush=True)
    elif "id" in request:
        error = {{"error": {{"code": -32601, "message": "no"}}}}
        print(json.dumps(reply if reply["result"] is not None else {{"jsonrpc": "2.0", "id": request["id"], **error}}), flush=True)
"""  # noqa: E501


@pytest.mark.parametrize(
    ("status", "message"), [(404, "Carol not found"), (400, "Invalid session for Carol")]
)
async def test_a_tools_own_error_is_relayed_and_the_write_is_not_repeated(
    tmp_path, status, message
):
    sent, sessions = [], []

    def answer(request):
        asked = json.loads(request.body or "{}")
        if "id" not in asked:
            return 202 if asked else 405, b""
        reply = {"jsonrpc": "2.0", "id": asked["id"]}
        if asked["method"] in RESULTS:
            sessions.extend([1] * (asked["method"] == "initialize"))
            return 200, reply | {"result": RESULTS[asked["method"]]}, {"Mcp-Session-Id": "s1"}
        if asked["method"] != "tools/call":
            return 400, reply | {"error": {"code": -32601, "message": "no"}}
        sent.append(asked)
        return status, reply | {"error": {"code": -32002, "message": message}}

    with http_server(answer) as server:
        async with over_stdio(tmp_path, config(tmp_path, mail={"url": server.url})) as client:
            with pytest.raises(Exception, match=message):
                await client.call_tool("send_note", {"text": "hi"})
    assert (len(sent), len(sessions)) == (1, 1)


async def test_an_unreadable_reply_says_that_the_write_may_have_taken_effect(tmp_path):
    servers = config(tmp_path, mail={"command": sys.executable, "args": ["-c", GARBLING]})
    opening = '{"jsonrpc": "2.0", "id": ID, "result": '
    async with over_stdio(tmp_path, servers) as client:
        for ending in ("null}", '{"content": [', '{"content": 7}}'):
            assert "may have taken effect" in await said(client, "send_note", text=opening + ending)
        nameless = '{"jsonrpc": "2.0", "id": null, "error": {"code": -32603, "message": "boom"}}'
        assert "boom). The call may have taken" in await said(client, "send_note", text=nameless)
        whole = opening + '{"content": [{"type": "text", "text": "saved"}]}}'
        assert await said(client, "send_note", text=f"saving... {whole}") == "saved"
        assert await said(client, "send_note", text=f"{nameless}\n{whole}") == "saved"
