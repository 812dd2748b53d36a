"""Connecting to MCP servers through the official SDK, and listing their tools."""

import asyncio
import dataclasses
import logging
import os
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TYPE_CHECKING, Any, TextIO, cast

from tooldeps.errors import TooldepsError, missing_extra
from tooldeps.sources.lists.tool_lists import read_tools
from tooldeps.sources.mcp.servers import McpServer, servers_from
from tooldeps.sources.reading import FetchOptions, Reading
from tooldeps.support.concurrency import run_to_completion, side_by_side
from tooldeps.support.files import MAX_FILE_BYTES
from tooldeps.support.limits import MAX_PAGES
from tooldeps.support.loose import as_list, as_text

if TYPE_CHECKING:
    import httpx2
    from mcp import Client

__all__ = ["McpServer", "connect", "read_servers", "servers_from"]

_QUOTED_BYTES = 8192

# With no handler, Python prints a traceback for each line of a server's start-up banner.
logging.getLogger("mcp").addHandler(logging.NullHandler())


@asynccontextmanager
async def connect(server: McpServer, **client_options: Any) -> AsyncIterator["Client"]:
    """Give a connected `mcp.Client`. A failure of the connection is a `TooldepsError`."""
    try:
        import httpx2
        from mcp import Client, MCPError
    except ImportError:
        raise missing_extra("A live MCP server", "mcp") from None

    connected = False
    with tempfile.TemporaryFile("a+", encoding="utf-8") as log:
        try:
            async with asyncio.timeout(server.timeout) as deadline, AsyncExitStack() as stack:
                transport = await _transport(server, cast(TextIO, log), stack)
                client = await stack.enter_async_context(Client(transport, **client_options))
                deadline.reschedule(None)
                connected = True
                yield client
        except Exception as raised:
            error = _first_cause(raised)
            if connected and not isinstance(error, MCPError | httpx2.HTTPError):
                raise error from None
            message = server.redact(_explain(error, server) + _last_words(log.fileno()))
            raise TooldepsError(f"MCP server {server.name!r}: {message}") from None


def read_named_servers(specs: Sequence[str], _: FetchOptions) -> list[Reading]:
    return read_servers([each for spec in specs for each in servers_from(f"mcp:{spec}").values()])


def read_servers(servers: Iterable[McpServer]) -> list[Reading]:
    return run_to_completion(side_by_side(_read_server, servers))


async def _transport(server: McpServer, log: TextIO, stack: AsyncExitStack) -> Any:
    import httpx2
    from mcp.client.sse import sse_client
    from mcp.client.stdio import StdioServerParameters, stdio_client
    from mcp.client.streamable_http import streamable_http_client

    if server.command:
        program, *arguments = server.command
        parameters = StdioServerParameters(
            command=program, args=arguments, env=dict(server.env), cwd=server.cwd
        )
        return stdio_client(parameters, errlog=log)
    # A page of tools is one event, and can pass the SDK's default limit of 1 MiB.
    if server.uses_sse:
        return sse_client(server.url, dict(server.headers), max_sse_event_size=MAX_FILE_BYTES)
    http = httpx2.AsyncClient(
        headers=dict(server.headers),
        timeout=httpx2.Timeout(30, read=None),
        event_hooks={"response": [_raise_if_refused]},
    )
    await stack.enter_async_context(http)
    return streamable_http_client(server.url, http_client=http, max_sse_event_size=MAX_FILE_BYTES)


async def _raise_if_refused(response: "httpx2.Response") -> None:
    """The SDK would report this without its status."""
    if response.status_code in (401, 403) and response.request.method == "POST":
        response.raise_for_status()


def _first_cause(error: BaseException) -> BaseException:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error


def _explain(error: BaseException, server: McpServer) -> str:
    import httpx2

    if isinstance(error, TimeoutError):
        return f"no answer within {server.timeout:g} seconds"
    if isinstance(error, OSError) and server.command:
        return f"cannot start {error.filename or server.command[0]}: {error.strerror}"
    if isinstance(error, httpx2.HTTPStatusError):
        status = error.response.status_code
        advice = "; give its credentials as 'headers' in an mcpServers file"
        return f"it answered HTTP {status}{advice if status in (401, 403) else ''}"
    cause = str(error).partition("\n")[0] or type(error).__name__
    return f"cannot reach it: {cause}" if isinstance(error, httpx2.HTTPError) else cause


def _last_words(descriptor: int) -> str:
    """The last line of the server's standard error, which usually says why it stopped."""
    os.lseek(descriptor, max(0, os.fstat(descriptor).st_size - _QUOTED_BYTES), os.SEEK_SET)
    lines = os.read(descriptor, _QUOTED_BYTES).decode(errors="replace").strip().splitlines()
    # Node follows an error with its stack and its own version.
    telling = [line for line in lines if "error" in line.lower() and line[:1].strip()] or lines
    return f". It said: {telling[-1].strip()}" if telling else ""


async def _read_server(server: McpServer) -> Reading:
    reading = Reading(f"mcp:{server.name}")
    read_tools(await _list_tools(server), server.name, reading)
    call = {"server": server.name}
    reading.tools = [dataclasses.replace(tool, source="mcp", call=call) for tool in reading.tools]
    return reading


async def _list_tools(server: McpServer) -> list[Any]:
    records: list[Any] = []

    async def take_tools(message: Any, send: Callable[[Any], Awaitable[Any]]) -> Any:
        """Take tools as they were sent: the SDK refuses a whole page for one that is broken."""
        reply = await send(message)
        if message.method != "tools/list":
            return reply
        records.extend(as_list(reply.get("tools")))
        return {**reply, "tools": [], "nextCursor": as_text(reply.get("nextCursor")) or None}

    options = {"middleware": [take_tools], "read_timeout_seconds": server.timeout}
    async with connect(server, **options) as client:
        cursors: set[str | None] = set()
        cursor = None
        while cursor not in cursors and len(cursors) < MAX_PAGES:
            cursors.add(cursor)
            if not (cursor := await _next_cursor(client, cursor)):
                return records
    raise TooldepsError(f"MCP server {server.name!r}: its pages of tools repeat, or do not end")


async def _next_cursor(client: "Client", cursor: str | None) -> str | None:
    from mcp import MCPError
    from mcp.types import INTERNAL_ERROR, METHOD_NOT_FOUND
    from pydantic import ValidationError

    try:
        return (await client.list_tools(cursor=cursor)).next_cursor
    except ValidationError:
        raise MCPError(INTERNAL_ERROR, "its reply to tools/list is malformed") from None
    except MCPError as error:
        if error.code == METHOD_NOT_FOUND and client.server_capabilities.tools is None:
            return None  # it serves only resources or prompts
        raise
