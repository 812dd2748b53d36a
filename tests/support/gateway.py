"""Starting the gateway in another process, and the servers that its tests put behind it."""

import asyncio
import json
import os
import subprocess
import sys
import time
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import ElicitResult, Implementation

HERE = Path(__file__).parent
TOKEN, OTHER_TOKEN = "first-token-0123456789", "second-token-0123456789"
COMMAND = [sys.executable, "-m", "tooldeps", "gateway"]
ERAS = ("legacy", "auto")
PATIENCE = 120  # seconds; no test passes or fails by its speed


def entry(script, *arguments, **env):
    return {"command": sys.executable, "args": [str(HERE / script), *arguments], "env": env}


def shop(*arguments, **env):
    return entry("plain_shop.py", *arguments, **env)


def config(folder, **servers):
    path = folder / "servers.json"
    path.write_text(json.dumps({"mcpServers": servers}))
    return path


def environment(folder, **more):
    inherited = {k: v for k, v in os.environ.items() if not k.endswith("_API_KEY")}
    own = {"TOOLDEPS_CACHE": str(folder / "c"), "TOOLDEPS_SEARCH_MODEL": "off"}
    own["HOME"] = str(folder)  # so that a hook reaches no other test's gateway
    return inherited | own | more


@asynccontextmanager
async def over_stdio(folder, *arguments, wait=PATIENCE, env=None, **client_options):
    """A client of a gateway of its own, whose stderr goes to `folder/stderr`."""
    words = [*COMMAND[1:], "--wait", str(wait), *map(str, arguments)]
    parameters = StdioServerParameters(
        command=COMMAND[0], args=words, env=environment(folder, **env or {}), cwd=folder
    )
    client_options.setdefault("mode", "legacy")
    with (folder / "stderr").open("a") as log:
        async with Client(stdio_client(parameters, log), cache=None, **client_options) as client:
            yield client
    assert "Traceback" not in (folder / "stderr").read_text()


@contextmanager
def http_gateway(folder, *arguments):
    env = environment(folder, TOOLDEPS_GATEWAY_TOKEN=f"{TOKEN},{OTHER_TOKEN}")
    command = [*COMMAND, "--http", "0", "--wait", str(PATIENCE), *map(str, arguments)]
    with (
        (folder / "stderr").open("a") as log,
        subprocess.Popen(
            command, cwd=folder, env=env, stdout=subprocess.PIPE, stderr=log, text=True
        ) as process,
    ):
        try:
            process.url = process.stdout.readline().removeprefix("Serving ").strip()
            process.folder = folder
            assert process.url, (folder / "stderr").read_text()
            yield process
        finally:
            process.terminate()
    assert "Traceback" not in (folder / "stderr").read_text()


@asynccontextmanager
async def over_http(url, *, token=TOKEN, headers=None, name=None, **client_options):
    """By default each client has a name of its own, and so a ledger of its own."""
    headers = {"Authorization": f"Bearer {token}", **(headers or {})}
    info = Implementation(name=name or os.urandom(4).hex(), version="1")
    async with httpx2.AsyncClient(headers=headers, timeout=PATIENCE) as http:
        transport = streamable_http_client(url, http_client=http)
        async with Client(transport, client_info=info, cache=None, **client_options) as client:
            yield client


def person(action="accept", **content):
    """An elicitation callback that notes what it was asked."""

    async def answer(_, request):
        answer.asked.append(request.message)
        return ElicitResult(action=action, content=content if action == "accept" else None)

    answer.asked = []
    return answer


def text_of(result):
    return "\n".join(block.text for block in result.content if block.type == "text")


async def said(client, tool, /, **arguments):
    return text_of(await client.call_tool(tool, arguments))


async def tools_of(client):
    return {tool.name: tool for tool in (await client.list_tools()).tools}


async def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while True:
        value = condition()
        if value := await value if asyncio.iscoroutine(value) else value:
            return value
        assert time.monotonic() < deadline, "it never happened"
        await asyncio.sleep(0.05)


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


def lines_of(path):
    return path.read_text().splitlines() if path.exists() else []
