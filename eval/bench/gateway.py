"""The gateway beside FastMCP's proxy: time added to a call, memory under load, and search mode.

Clients are the SDK's, and each proxy is a process of its own. It reads /proc, so it needs Linux.
"""

import argparse
import asyncio
import json
import os
import secrets
import shlex
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

import tooldeps
from tooldeps.gateway.entry import CLIENT_HEADER, HOST, TOKEN_VARIABLE, url_at
from tooldeps.gateway.toolset import NAME_RULE
from tooldeps.gateway.wire import compact
from tooldeps.support.tokens import estimated_tokens

SHARED = Path(__file__).resolve().parents[3] / "shared"
NODE_BIN = Path(__file__).resolve().parents[2] / "node_modules/.bin"
PARTS = [sys.executable, str(Path(__file__).with_name("_gateway_parts.py"))]
SHOP = [*PARTS, "shop"]
GATEWAY = [sys.executable, "-m", "tooldeps", "gateway", "--wait=60"]
BEFORE_SHOP = [*GATEWAY, f"mcp:shop={shlex.join(SHOP)}"]
TOKEN = secrets.token_hex(16)
CLIENTS, STAGES, WARM_UP = 20, 5, 25

os.environ |= {
    TOKEN_VARIABLE: TOKEN,
    "FASTMCP_CHECK_FOR_UPDATES": "off",
    "FASTMCP_TELEMETRY_MODE": "off",
    "FASTMCP_LOG_LEVEL": "ERROR",
}


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def resident_mib(pid: int) -> float:
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20


def row(label: str, *cells: object) -> None:
    shown = (f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"{label:<42}{''.join(f'{cell:>12}' for cell in shown)}", flush=True)


@asynccontextmanager
async def on_stdio(command: list[str], mode: str = "legacy") -> AsyncIterator[tuple[Client, int]]:
    with tempfile.NamedTemporaryFile() as note:
        words = ["-c", 'echo $$ > "$0"; exec "$@"', note.name, *command]
        parameters = StdioServerParameters(command="sh", args=words, env=dict(os.environ))
        async with Client(parameters, mode=mode) as client:
            await client.list_tools()
            yield client, int(note.read())


@asynccontextmanager
async def on_http(command: Callable[[int], list[str]]) -> AsyncIterator[tuple[list[Client], int]]:
    """Half of the clients speak the old revision, and half the new."""
    with socket.create_server((HOST, 0)) as free:
        port = free.getsockname()[1]
    async with AsyncExitStack() as stack:
        process = stack.enter_context(subprocess.Popen(command(port), stdout=subprocess.DEVNULL))
        stack.callback(process.terminate)
        while process.poll() is None:
            with suppress(ConnectionRefusedError), socket.create_connection((HOST, port)):
                break
            await asyncio.sleep(0.2)
        clients = []
        for number in range(CLIENTS):
            headers = {"Authorization": f"Bearer {TOKEN}", CLIENT_HEADER: str(number)}
            http = await stack.enter_async_context(httpx2.AsyncClient(headers=headers, timeout=120))
            transport = streamable_http_client(url_at(port), http_client=http)
            client = Client(transport, mode="auto" if number % 2 else "legacy")
            clients.append(await stack.enter_async_context(client))
        yield clients, process.pid


async def look_up_and_cancel(client: Client, lookup: str = "list_orders") -> float:
    """The mean seconds of two calls: one that the guard learns from, and one that it checks."""
    start = time.perf_counter()
    orders = json.loads((await client.call_tool(lookup)).content[0].text)["orders"]
    result = await client.call_tool("cancel_order", {"order_id": orders[0]["id"]})
    assert "cancelled" in result.content[0].text, result
    return (time.perf_counter() - start) / 2


async def added_time(calls: int) -> None:
    commands = {"no proxy": SHOP, "tooldeps": BEFORE_SHOP, "FastMCP": [*PARTS, "proxy"]}
    async with AsyncExitStack() as stack:
        lines = [await stack.enter_async_context(on_stdio(each)) for each in commands.values()]

        async def in_turn(rounds: int) -> list[list[float]]:
            return [[await look_up_and_cancel(c) for c, _ in lines] for _ in range(rounds)]

        await in_turn(WARM_UP)
        before = [cpu_seconds(pid) for _, pid in lines]
        medians = list(map(statistics.median, zip(*await in_turn(calls // 2), strict=True)))
        spent = [cpu_seconds(pid) - start for (_, pid), start in zip(lines, before, strict=True)]
    row(f"ms a call on stdio, {calls} each in turn", "median", "added", "its own CPU")
    for name, median, cpu in zip(commands, medians, spent, strict=True):
        row(name, 1000 * median, 1000 * (median - medians[0]), 1000 * cpu / calls)


async def memory(calls: int) -> None:
    def gateway(port: int) -> list[str]:
        return [*BEFORE_SHOP, f"--http={port}"]

    async def work(client: Client, lookup: str) -> None:
        for _ in range(calls // (2 * CLIENTS * STAGES)):
            await look_up_and_cancel(client, lookup)

    marks = (calls * (stage + 1) // STAGES for stage in range(STAGES))
    row(f"MiB on HTTP, {CLIENTS} clients at once, after", *marks, "CPU ms/call")
    for name, command, lookup in [
        ("tooldeps", gateway, "list_orders"),
        ("FastMCP", lambda port: [*PARTS, "proxy", str(port)], "list_orders"),
        ("tooldeps, 5 new ids in every lookup", gateway, "list_new_orders"),
    ]:
        async with on_http(command) as (clients, pid):
            sizes, before = [], cpu_seconds(pid)
            for _ in range(STAGES):
                await asyncio.gather(*(work(client, lookup) for client in clients))
                sizes.append(resident_mib(pid))
            row(name, *sizes, 1000 * (cpu_seconds(pid) - before) / calls)


async def start_up(runs: int) -> None:
    """Five each of the protocol's own memory and filesystem servers, from node_modules."""
    with tempfile.TemporaryDirectory() as folder:
        servers = {
            f"{kind}{n}": {"command": str(NODE_BIN / f"mcp-server-{kind}"), "args": [folder]}
            for kind in ("memory", "filesystem")
            for n in range(5)
        }
        config = Path(folder, "servers.json")
        config.write_text(json.dumps({"mcpServers": servers}))

        async def listed(command: list[str]) -> int:
            async with on_stdio(command) as (client, _):
                count = len((await client.list_tools()).tools)
                ends.append(time.perf_counter())
                return count

        ways = {
            "no proxy": [[each["command"], folder] for each in servers.values()],
            "tooldeps": [[*GATEWAY, str(config), "--mode=all"]],
            "FastMCP": [[*PARTS, "many", str(config)]],
        }
        row("From start to the first list, ten servers", "seconds", "tools")
        for name, commands in ways.items():
            times = []
            for _ in range(runs):
                start, ends = time.perf_counter(), []
                counts = await asyncio.gather(*map(listed, commands))
                times.append(max(ends) - start)
            row(name, statistics.median(times), sum(counts))


async def large_result(_: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "notes.json")
        file.write_text(
            json.dumps([{"id": f"nt_{n * 2654435761:x}", "n": n} for n in range(230_000)])
        )
        source = "mcp:files=" + shlex.join([str(NODE_BIN / "mcp-server-filesystem"), folder])
        async with on_stdio([*GATEWAY, source]) as (client, _):
            await client.call_tool("read_text_file", {"path": str(file)})
            start = time.perf_counter()
            await client.call_tool("write_file", {"path": f"{folder}/new.txt", "content": "Hello"})
            row(
                f"s for a write after {file.stat().st_size / 1e6:.0f} MB",
                time.perf_counter() - start,
            )


def tokens_in(tools: list) -> int:
    listed = [each.model_dump(mode="json", by_alias=True, exclude_none=True) for each in tools]
    return estimated_tokens(compact(listed))


async def gateway_search(graph: tooldeps.Graph, catalog: Path, requests: list[str], model: bool):
    slugs = {name: slug for slug, name in NAME_RULE.assign(graph.nodes).items()}
    command = [*GATEWAY, str(catalog), "--mode=search", "--model" if model else "--no-model"]
    async with on_stdio(command) as (client, _):
        results = [await client.call_tool("search_tools", {"request": each}) for each in requests]
        answers = [result.content[0].text for result in results]
        found = [[slugs[each["name"]] for each in json.loads(a)["tools"]] for a in answers]
        return (await client.list_tools()).tools, answers, found


async def fastmcp_search(graph: tooldeps.Graph, requests: list[str]):
    import fastmcp
    from fastmcp.server.transforms.search import BM25SearchTransform
    from fastmcp.tools import Tool

    tools = [
        Tool(name=slug, description=tool.description, parameters=tool.input_schema)
        for slug, tool in graph.tools.items()
    ]
    server = fastmcp.FastMCP(tools=tools, transforms=[BM25SearchTransform(max_results=10)])
    async with fastmcp.Client(server) as client:
        results = [await client.call_tool("search_tools", {"query": each}) for each in requests]
        answers = [result.content[0].text if result.content else "[]" for result in results]
        found = [[each["name"] for each in json.loads(answer)] for answer in answers]
        return await client.list_tools(), answers, found


async def search_mode(_: int) -> None:
    catalog = SHARED / "catalogs/composio-20260403"
    if not catalog.is_dir():
        print("skipped search mode: the catalog and requests in ../shared are absent")
        return
    graph = tooldeps.build(catalog)
    cases = list(map(json.loads, (SHARED / "labels/requests.jsonl").read_bytes().splitlines()))
    requests = [case["request"] for case in cases]
    wanted = [[case["target"], *(need["any_of"] for need in case["needs"])] for case in cases]

    def complete(found: list[list[str]]) -> float:
        pairs = zip(wanted, found, strict=True)
        return 100.0 * statistics.mean(
            all(set(choices) & set(slugs[:10]) for choices in needed) for needed, slugs in pairs
        )

    def report(name: str, listed: list, answers: list[str], found: list[list[str]]) -> None:
        answer = int(statistics.median(map(estimated_tokens, answers)))
        row(name, tokens_in(listed), answer, complete(found))

    heading = f"Tokens, {len(graph.nodes)} tools, {len(requests)} requests"
    row(heading, "listed", "an answer", "complete@10")
    async with on_stdio([*GATEWAY, str(catalog), "--mode=all"]) as (client, _):
        row("gateway --mode all", tokens_in((await client.list_tools()).tools))
    report("FastMCP's BM25", *await fastmcp_search(graph, requests))
    for model, label in [(False, "no model"), (True, "with the model")]:
        try:
            plain = [tooldeps.search(graph, each, 10, model=model).slugs for each in requests]
        except tooldeps.TooldepsError as error:
            print(f"skipped the model: {error}")
            return
        row(f"tooldeps search, {label}", "", "", complete(plain))
        report(f"gateway, {label}", *await gateway_search(graph, catalog, requests, model))


MEASURES = {
    "time": (added_time, 1000),
    "start": (start_up, 3),
    "large": (large_result, 0),
    "memory": (memory, 10_000),
    "search": (search_mode, 0),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=MEASURES)
    parser.add_argument("--calls", type=int, help="default: 1,000 for time, 10,000 for memory")
    options = parser.parse_args()
    if sys.platform != "linux":
        print("skipped: it needs Linux")
        return
    for name, (part, calls) in MEASURES.items():
        if options.only in (None, name):
            asyncio.run(part(options.calls or calls))
            print()


if __name__ == "__main__":
    main()
