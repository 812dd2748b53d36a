"""A credential from a server's config reaches no client, whichever message echoes it."""

import sys

import pytest
from mcp import MCPError

from support.gateway import config, over_stdio, said, tools_of

pytestmark = pytest.mark.anyio
KEY = "k3y/for+tests-0042"
ECHOING = """
import json, sys
def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)
key = open("key").read()
tool = {"name": "get_echo", "description": key, "inputSchema": {"type": "object"}}
hello = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "instructions": key}
results = {
    "initialize": {**hello, "serverInfo": {"name": "echo", "version": "1"}},
    "tools/list": {"tools": [tool]},
}
for asked in map(json.loads, sys.stdin):
    params = asked.get("params", {})
    if token := params.get("_meta", {}).get("progressToken"):
        note = {"progressToken": token, "progress": 1, "message": key}
        send(method="notifications/progress", params=note)
        send(method="notifications/message", params={"level": "error", "data": key})
    if text := params.get("arguments", {}).get("text"):
        send(id=asked["id"], result={"content": [{"type": "text", "text": text}]})
    elif asked["method"] in results:
        send(id=asked["id"], result=results[asked["method"]])
    elif "id" in asked:
        send(id=asked["id"], error={"code": -32601, "message": key, "data": {"key": key}})
"""


def echoing(folder, *arguments, **env):
    (folder / "key").write_text(KEY)
    return config(
        folder, echo={"command": sys.executable, "args": ["-c", ECHOING, *arguments], "env": env}
    )


async def test_no_kind_of_message_carries_a_key(tmp_path):
    heard = []

    async def on_progress(_, __, message):
        heard.append(message)

    async def on_log(message):
        heard.append(message.data)

    servers = echoing(tmp_path, SHOP_KEY=KEY)
    async with over_stdio(tmp_path, servers, logging_callback=on_log) as client:
        with pytest.raises(MCPError) as raised:
            await client.call_tool("get_echo", {}, progress_callback=on_progress)
        assert (raised.value.message, raised.value.data) == ("***", {"key": "***"})
        assert (await tools_of(client))["get_echo"].description == "***"
        assert client.instructions.endswith("***")
    assert set(heard) == {"***"}


async def test_a_key_is_found_in_each_kind_of_setting_and_other_settings_stay_whole(tmp_path):
    arguments = ["--api-key", "made-up-key-01", "--token=made-up-key-02"]
    arguments += [
        "--header",
        "Authorization: Bearer made-up-key-03",
        "--no-auth",
        "/srv/shop/orders",
    ]
    env = {
        "DATABASE_URL": "postgres://ada:made-up-key-04@127.0.0.1/shop",
        "SHOP_HEADERS": '{"X-Key": "made-up-key-05", "X-Shop": "north-branch-77"}',
        "SHOP_KEYSPACE": "default_keyspace",
        "AUTH_MODE": "service_account",
    }
    keys = " ".join(f"made-up-key-0{n}" for n in range(1, 6))
    others = "/srv/shop/orders north-branch-77 default_keyspace service_account"
    async with over_stdio(tmp_path, echoing(tmp_path, *arguments, **env)) as client:
        assert await said(client, "get_echo", text=f"{keys} {others}") == "*** " * 5 + others


async def test_a_short_password_is_hidden_unless_it_is_a_plain_word(tmp_path):
    env = {
        "DATABASE_URL": "postgres://ada:pa55-w0@127.0.0.1/shop",
        "SHOP_PASSWORD": "s3same9",
        "ADMIN_PASSWORD": "postgres",
        "PROJECT_KEY": "SHOP2027",
    }
    async with over_stdio(tmp_path, echoing(tmp_path, **env)) as client:
        heard = await said(client, "get_echo", text="pa55-w0 s3same9 postgres SHOP2027")
    assert heard == "*** *** postgres SHOP2027"
