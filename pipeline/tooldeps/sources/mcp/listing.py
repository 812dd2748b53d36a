"""Listing the tools of live MCP servers."""

import dataclasses
from collections.abc import Awaitable, Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from tooldeps.clients.mcp_connection import McpServer, connect
from tooldeps.errors import TooldepsError
from tooldeps.sources.lists.tool_lists import read_tools
from tooldeps.sources.mcp.servers import servers_from
from tooldeps.sources.mcp_lists import SavedLists
from tooldeps.sources.reading import FetchOptions, Reading
from tooldeps.support.concurrency import run_to_completion, side_by_side
from tooldeps.support.limits import MAX_PAGES
from tooldeps.support.loose import as_dict, as_list, as_text

if TYPE_CHECKING:
    from mcp import Client

_EMPTY_IS_A_CURSOR_SINCE = "2026-07-28"


def read_named_servers(specs: Sequence[str], options: FetchOptions) -> list[Reading]:
    lists = options.mcp_lists
    found = [servers_from(f"mcp:{s}", names_only=bool(lists and lists.replays)) for s in specs]
    return read_servers([server for each in found for server in each.values()], lists)


def read_servers(servers: Iterable[McpServer], lists: SavedLists | None = None) -> list[Reading]:
    return run_to_completion(side_by_side(partial(_read_server, lists=lists), servers))


async def _read_server(server: McpServer, lists: SavedLists | None = None) -> Reading:
    reading = Reading(f"mcp:{server.name}")
    records = lists.tools_of(server.name) if lists and lists.replays else await _list_tools(server)
    if lists:
        lists.keep(server.name, records)
    shown = [each for each in records if server.offers(as_text(as_dict(each).get("name")))]
    read_tools(shown, server.name, reading)
    for caveat in server.caveats:
        reading.warn(caveat)
    call = {"server": server.name}
    reading.tools = [dataclasses.replace(tool, source="mcp", call=call) for tool in reading.tools]
    return reading


async def _list_tools(server: McpServer) -> list[Any]:
    pages: list[list[Any]] = []

    async def take_tools(message: Any, send: Callable[[Any], Awaitable[Any]]) -> Any:
        """Take tools as they were sent: the SDK refuses a whole page for one that is broken."""
        reply = await send(message)
        if message.method != "tools/list":
            return reply
        pages.append(as_list(reply.get("tools")))
        cursor = reply.get("nextCursor")
        return {**reply, "tools": [], "nextCursor": None if cursor is None else as_text(cursor)}

    options = {"middleware": [take_tools], "read_timeout_seconds": server.timeout}
    async with connect(server, **options) as client:
        cursors: set[str | None] = set()
        cursor = None
        while cursor not in cursors and len(cursors) < MAX_PAGES:
            cursors.add(cursor)
            asked, cursor = cursor, await _next_cursor(client, cursor)
            if asked == "" and pages[1:] and pages[-1] == pages[0]:
                del pages[-1]  # it started over, so it meant the empty cursor as the end
                cursor = None
            if cursor is None:
                return [record for page in pages for record in page]
    raise TooldepsError(f"MCP server {server.name!r}: its pages of tools repeat, or do not end")


async def _next_cursor(client: "Client", cursor: str | None) -> str | None:
    from mcp import MCPError
    from mcp.types import INTERNAL_ERROR, INVALID_PARAMS, METHOD_NOT_FOUND
    from pydantic import ValidationError

    try:
        following = (await client.list_tools(cursor=cursor)).next_cursor
    except ValidationError:
        raise MCPError(INTERNAL_ERROR, "its reply to tools/list is malformed") from None
    except MCPError as error:
        if error.code == METHOD_NOT_FOUND and client.server_capabilities.tools is None:
            return None  # it serves only resources or prompts
        if error.code == INVALID_PARAMS and cursor == "":
            return None
        raise
    return following if client.protocol_version >= _EMPTY_IS_A_CURSOR_SINCE else following or None
