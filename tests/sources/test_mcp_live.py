import asyncio
import dataclasses
import json
import os
import shlex
import socket
import subprocess
import sys
from contextlib import contextmanager

import pytest

from support import paged_mcp_server
from support.catalog_shapes import load_first, save, slugs
from tooldeps import TooldepsError
from tooldeps.clients.mcp_connection import connect
from tooldeps.sources import load_catalog
from tooldeps.sources.mcp.listing import read_servers
from tooldeps.sources.mcp.servers import servers_from

SCRIPT = paged_mcp_server.__file__
NAMES = sorted(paged_mcp_server.NAMES)
SECRET = "s3cret-token-value"


def command(*arguments):
    return shlex.join([sys.executable, *arguments])


@contextmanager
def serving(mode, **env):
    arguments = [sys.executable, SCRIPT, mode]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, env=os.environ | env) as process:
        try:
            yield f"http://127.0.0.1:{int(process.stdout.readline())}"
        finally:
            process.kill()


@pytest.fixture(scope="module")
def guarded_url():
    # Descriptions this long take a page past the SDK's default limit for one event.
    with serving("http", SERVER_TOKEN=SECRET, REPEAT="60000") as address:
        yield f"{address}/mcp"


def test_every_page_over_stdio():
    catalog = load_catalog([f"mcp:shop=DESCRIPTION=Hello {command(SCRIPT)}"])
    tool = catalog.tools[0]

    assert slugs(catalog) == NAMES
    assert (tool.toolkit, tool.source, tool.description) == ("shop", "mcp", "Hello")
    assert (tool.required, tool.read_only, tool.call) == (["order_id"], False, {"server": "shop"})


def test_every_page_over_the_older_http_transport():
    with serving("sse") as address:
        assert slugs(load_catalog([f"mcp:{address}/sse"])) == NAMES
        assert slugs(load_catalog([f"mcp:{address}/events"])) == NAMES


def test_an_address_that_serves_neither_transport(guarded_url, tmp_path):
    entry = {"url": f"{guarded_url}/typo", "headers": {"Authorization": f"Bearer {SECRET}"}}
    with pytest.raises(TooldepsError, match=r"it answered HTTP 404 \(.+\), and as an SSE server"):
        load_first(tmp_path, {"mcp.json": {"mcpServers": {"shop": entry}}})


@pytest.mark.parametrize("meaning", ["second", "end"])
def test_an_empty_cursor_in_the_current_revision(meaning):
    catalog = load_catalog([f"mcp:shop=EMPTY_CURSOR={meaning} {command(SCRIPT)}"])
    assert (slugs(catalog), list(catalog.warnings)) == (NAMES, [])


def test_a_config_file_builds_its_servers_and_leaks_nothing(cli, tmp_path, guarded_url):
    servers = {
        "local": {"command": sys.executable, "args": [SCRIPT], "env": {"TOKEN": SECRET}},
        "remote": {"url": guarded_url, "headers": {"Authorization": "Bearer ${SHOP_TOKEN}"}},
        "off": {"command": "no-such-program", "disabled": True},
    }
    save(tmp_path, {"mcp.json": {"mcpServers": servers}})
    result = cli("build", "mcp.json", "--out", "out", env={"SHOP_TOKEN": SECRET})

    assert result.returncode == 0, result.stderr
    nodes = json.loads((tmp_path / "out/graph.json").read_text())["nodes"]
    expected = [f"{server}:{name}" for server in ("local", "remote") for name in NAMES]
    assert [node["slug"] for node in nodes] == expected
    written = "".join(path.read_text() for path in (tmp_path / "out").iterdir())
    assert not any(text in written for text in (SECRET, SCRIPT, sys.executable, "127.0.0.1"))


def test_a_careless_server_loses_only_its_broken_tool(cli):
    result = cli("build", f"mcp:{command(SCRIPT, 'careless')}", "--out", "out")

    assert result.returncode == 0, result.stderr
    assert "bad" in result.stdout + result.stderr
    assert slugs(load_catalog([f"mcp:{command(SCRIPT, 'careless')}"])) == ["list_orders", "ping"]


def test_a_connected_client_calls_tools_and_passes_its_callers_errors_on():
    async def use(server):
        async with connect(server) as client:
            raise KeyError((await client.call_tool("get_order", {})).content[0].text)

    [server] = servers_from(f"mcp:{command(SCRIPT)}").values()
    with pytest.raises(KeyError, match="get_order"):
        asyncio.run(use(server))


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("no-such-program", "cannot start no-such-program"),
        (command(SCRIPT, "endless"), "pages of tools repeat"),
        (
            f"TOKEN={SECRET} " + command("-c", "import os; exit('Bad ' + os.environ['TOKEN'])"),
            r"It said: Bad \*\*\*",
        ),
    ],
    ids=["missing", "endless", "exits"],
)
def test_a_failing_server_is_named_with_the_cause(target, cause):
    with pytest.raises(TooldepsError, match=f"MCP server 'shop': .*{cause}"):
        load_catalog([f"mcp:shop={target}"])


def test_a_silent_server_times_out():
    [server] = servers_from(f"mcp:{command('-c', 'import sys; sys.stdin.read()')}").values()
    with pytest.raises(TooldepsError, match=r"no answer within 0\.5 seconds"):
        read_servers([dataclasses.replace(server, timeout=0.5)])


def test_a_refusal_says_how_to_give_credentials(guarded_url):
    with pytest.raises(TooldepsError, match=r"tooldeps login .* or give a key") as refusal:
        load_catalog([f"mcp:{guarded_url}?key={SECRET}"])
    assert SECRET not in str(refusal.value)


def test_a_server_that_is_not_listening():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(TooldepsError, match="cannot reach it"):
            load_catalog([f"mcp:http://127.0.0.1:{reserved.getsockname()[1]}/mcp"])


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("npx -y @modelcontextprotocol/server-filesystem /srv/files", "filesystem"),
        ("npx @playwright/mcp@latest", "playwright"),
        ("uvx --from git+ssh://host.example/x mcp-server-git", "git"),
        ("/opt/venv/bin/python3.12 -m shop.server --config a.json", "shop"),
        (f"docker run -i --rm -e TOKEN={SECRET} acme/wiki-mcp-server:1.2", "wiki"),
        (f"node --token {SECRET} '/my apps/crm.js'", "crm"),
        (f"https://me:{SECRET}@mcp.wiki.example/{SECRET}", "wiki"),
        ("crm=http://127.0.0.1:8000/mcp?a=b", "crm"),
    ],
)
def test_a_server_is_named_without_a_path_or_a_secret(source, name):
    servers = servers_from(f"mcp:{source}")
    assert list(servers) == [name]
    assert SECRET not in repr(servers)
