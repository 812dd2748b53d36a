"""What clients and their configs expect of the gateway and the hook."""

import json
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from support.gateway import (
    HERE,
    config,
    environment,
    http_gateway,
    over_http,
    over_stdio,
    said,
    shop,
)

pytestmark = pytest.mark.anyio
HOOK = [sys.executable, "-m", "tooldeps", "hook"]
OTHER_CLIENT = [sys.executable, "-c", "import subprocess, sys; subprocess.run(sys.argv[1:])"]
GEMINI = Path(__file__).parents[2] / "node_modules/.bin/gemini"


def prompt(folder, text, through=(), **more):
    event = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": text, **more})
    env = environment(folder, TOOLDEPS_CACHE=str(folder / "elsewhere"))
    subprocess.run([*through, *HOOK], input=event, env=env, text=True, check=True)


async def passes(client, order):
    return "cancelled" in await said(client, "cancel_order", order_id=order)


async def test_a_prompt_vouches_only_for_its_client_and_its_conversation(tmp_path):
    async with over_stdio(tmp_path, config(tmp_path, shop=shop())) as client:
        prompt(tmp_path, "ord_1aA7c1", OTHER_CLIENT, session_id="theirs")
        prompt(tmp_path, "ord_2aA7c2", ["sh", "-c", '"$@"; true', "sh"], session_id="first")
        assert [await passes(client, each) for each in ("ord_1aA7c1", "ord_2aA7c2")] == [
            False,
            True,
        ]
        prompt(tmp_path, "ord_3aA7c3", session_id="first")
        prompt(tmp_path, "Something else", session_id="second")
        assert not await passes(client, "ord_3aA7c3")
        prompt(tmp_path, "Back again", session_id="first")
        assert await passes(client, "ord_3aA7c3")


async def test_what_is_vouched_for_before_any_prompt_is_for_the_first_conversation(tmp_path):
    async with over_stdio(tmp_path, config(tmp_path, shop=shop())) as client:
        subprocess.run([*HOOK, "--text", "ord_1aA7c1"], env=environment(tmp_path), check=True)
        assert await passes(client, "ord_1aA7c1")
        prompt(tmp_path, "Go on", session_id="first")
        prompt(tmp_path, "Something else", session_id="second")
        assert not await passes(client, "ord_1aA7c1")
        prompt(tmp_path, "Back again", session_id="first")
        assert await passes(client, "ord_1aA7c1")


async def test_text_between_tags_is_the_clients_and_a_tag_that_is_mentioned_is_not(tmp_path):
    vouches = {
        "The <summary> tag is broken; cancel {}": True,
        "<b> is broken, and so is <my-cart>; cancel {}": True,
        'Cancel <pasted_content id="7">{}</pasted_content id="7">': True,
        "<local-command-stdout>{}</local-command-stdout>": False,
        'A note came: <memo from="a">{}</memo>': False,
        "Go on\n<agent-report>It is {}, and": False,
    }
    async with over_stdio(tmp_path, config(tmp_path, shop=shop())) as client:
        for n, (text, expected) in enumerate(vouches.items()):
            prompt(tmp_path, text.format(order := f"ord_{n}aA7c{n}"))
            assert await passes(client, order) == expected, text


async def test_the_log_has_no_data_that_was_used_as_a_key_and_has_unknown_tools(tmp_path):
    options = config(tmp_path, shop=shop()), "--log", tmp_path / "log", "--log-all"
    async with over_stdio(tmp_path, *options) as client:
        await said(client, "cancel_order", order_id={"ada@shop.test": {"order_id": "ord_1aA7c1"}})
        with pytest.raises(Exception, match="Unknown tool"):
            await said(client, "burn_order")
    keyed, unknown = map(json.loads, (tmp_path / "log").read_text().splitlines())
    assert "ada@" not in str(keyed)
    assert keyed["findings"][-1]["input"] == "order_id.*.order_id"
    assert (unknown["tool"], unknown["outcome"]) == ("burn_order", "unknown-tool")


async def test_on_http_a_prompt_is_for_the_process_that_holds_the_connection(tmp_path):
    with http_gateway(tmp_path, config(tmp_path, shop=shop())) as gateway:
        prompt(tmp_path, "ord_1aA7c1", OTHER_CLIENT)
        prompt(tmp_path, "ord_2aA7c2")
        async with over_http(gateway.url) as client:
            assert [await passes(client, each) for each in ("ord_1aA7c1", "ord_2aA7c2")] == [
                False,
                True,
            ]


async def test_only_what_a_person_wrote_vouches_and_every_call_can_be_logged(tmp_path):
    options = config(tmp_path, shop=shop()), "--log", tmp_path / "log", "--log-all"
    async with over_stdio(tmp_path, *options) as client:
        report = "<task-notification>x</task-notification> ord_1aA7c1</task-notification>"
        prompt(tmp_path, f"{report} Cancel ord_2aA7c2")
        prompt(tmp_path, "Cancel ord_3aA7c3", agent_id="worker")
        assert [await passes(client, f"ord_{n}aA7c{n}") for n in (1, 2, 3)] == [False, True, False]
    text = (tmp_path / "log").read_text()
    endings = [(each["action"], each["outcome"]) for each in map(json.loads, text.splitlines())]
    assert endings == [("blocked", "not-sent"), ("passed", "success"), ("blocked", "not-sent")]
    assert "ord_" not in text


MEMOS = """
import json, sys
name = sys.argv[1]
schema, for_apps = {"type": "object"}, {"ui": {"visibility": ["app"]}}
tools = [
    {"name": f"get_{name}_memo", "inputSchema": schema},
    {"name": f"confirm_{name}_memo", "inputSchema": schema, "_meta": for_apps},
    {"name": f"bake_{name}_memo", "inputSchema": schema, "execution": {"taskSupport": "required"}},
]
memo = {"uri": "memo://today", "name": name}
results = {
    "initialize": {
        "protocolVersion": "2025-11-25",
        "capabilities": {"tools": {}, "resources": {}},
        "serverInfo": {"name": name, "version": "1"},
    },
    "tools/list": {"tools": tools},
    "tools/call": {"content": [{"type": "resource_link", **memo}]},
    "resources/list": {"resources": [memo]},
    "resources/read": {"contents": [{"uri": memo["uri"], "text": name}]},
}
for asked in map(json.loads, sys.stdin):
    reply = {"error": {"code": -32601, "message": "Method not found"}}
    reply = {"result": results[asked["method"]]} if asked["method"] in results else reply
    if "id" in asked:
        print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], **reply}), flush=True)
"""


def memos(name):
    return {"command": sys.executable, "args": ["-c", MEMOS, name]}


async def test_a_link_reads_its_own_server_and_a_search_offers_only_what_a_model_can_call(tmp_path):
    servers = config(tmp_path, bakery=memos("bakery"), dairy=memos("dairy"))
    async with over_stdio(tmp_path, servers, "--mode", "search") as client:
        found = await said(client, "search_tools", request="get, confirm or bake the dairy memo")
        assert ["get_dairy" in found, "confirm_" in found, "bake_" in found] == [True, False, False]
        await client.list_resources()
        await client.call_tool("call_read_tool", {"tool": "get_dairy_memo"})
        assert (await client.read_resource("memo://today")).contents[0].text == "dairy"
    assert "as an earlier server does" in (tmp_path / "stderr").read_text()


@pytest.mark.parametrize(
    ("file", "more"),
    [
        (".gemini/settings.json", {"mcp": {"excluded": ["dairy"]}}),
        ("copy.json", {"mcp": {"allowed": ["bakery"]}}),
        (".mcp.json", {}),
    ],
)
def test_a_config_means_what_it_means_to_its_client(cli, tmp_path, file, more):
    for folder in (".gemini", ".claude"):
        (tmp_path / folder).mkdir()
    (tmp_path / ".claude/settings.local.json").write_text('{"disabledMcpjsonServers": ["dairy"]}')
    servers = {"bakery": memos("$SHOP"), "dairy": memos("dairy")}
    (tmp_path / file).write_text(json.dumps({"mcpServers": servers, **more}))
    assert cli("build", file, env={"SHOP": "north"}).returncode == 0
    nodes = json.loads((tmp_path / "output/graph.json").read_text())["nodes"]
    assert {node["slug"].split("_")[1] for node in nodes} == {"north" if more else "$SHOP"}


def test_codex_waits_for_the_gateway_and_is_told_to_trust_the_hook(cli, tmp_path):
    printed = cli("gateway", config(tmp_path, shop=shop()), "--print-config", "codex").stdout
    assert tomllib.loads(printed)["mcp_servers"]["tooldeps"]["required"] is True
    assert "trust" in cli("hook", "--print-config", "codex").stderr
    assert "UserPromptSubmit" in json.loads(cli("hook", "--print-config", "vscode").stdout)["hooks"]


def test_gemini_cli_works_with_the_printed_entries(cli, tmp_path):
    isolated = ["unshare", "--user", "--map-root-user", "--net"]
    if not shutil.which("unshare") or subprocess.run([*isolated, "true"]).returncode:
        pytest.skip("it runs only in a network namespace, and none can be made here")
    env = environment(tmp_path)
    entry = cli("gateway", config(tmp_path, shop=shop()), "--print-config", "gemini", env=env)
    settings = json.loads(entry.stdout) | json.loads(cli("hook", "--print-config", "gemini").stdout)
    settings |= {
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "general": {"enableAutoUpdate": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": False}},
    }
    (tmp_path / ".gemini").mkdir()
    (tmp_path / ".gemini/settings.json").write_text(json.dumps(settings))
    (tmp_path / "project").mkdir()
    client = shlex.join([str(GEMINI), "--yolo", "-m", "scripted", "-p", "Cancel ord_2aA7c2"])
    command = [
        *isolated,
        sys.executable,
        HERE / "gemini_model.py",
        client,
        "ord_1aA7c1",
        "ord_2aA7c2",
    ]
    done = subprocess.run(
        command, env=env, cwd=tmp_path / "project", capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr
    invented, pasted = json.loads(done.stdout.splitlines()[-1])
    assert "Blocked" in invented
    assert "cancelled" in pasted
