"""Listing the tools of live MCP servers."""

import dataclasses
from collections.abc import Iterable, Sequence
from typing import Any

from tooldeps.clients.mcp_connection import McpServer, SignInNeededError, require_sdk
from tooldeps.sources.lists.tool_lists import read_tools
from tooldeps.sources.mcp.servers import servers_from
from tooldeps.sources.mcp_lists import SavedLists
from tooldeps.sources.reading import FetchOptions, Reading
from tooldeps.support.concurrency import run_to_completion, side_by_side
from tooldeps.support.loose import as_dict, as_text


def read_named_servers(specs: Sequence[str], options: FetchOptions) -> list[Reading]:
    lists = options.mcp_lists
    found = [servers_from(f"mcp:{s}", names_only=bool(lists and lists.replays)) for s in specs]
    return read_servers([server for each in found for server in each.values()], lists)


def read_servers(servers: Iterable[McpServer], lists: SavedLists | None = None) -> list[Reading]:
    """A server that needs signing in is left out with a warning, unless no other is left."""
    signed_out: list[str] = []

    async def read(server: McpServer) -> Reading:
        try:
            return await _read_server(server, lists)
        except SignInNeededError as error:
            signed_out.append(str(error))
            reading = Reading(f"mcp:{server.name}")
            reading.warn(f"its tools are left out. {error}")
            return reading

    readings = run_to_completion(side_by_side(read, servers))
    if signed_out and len(signed_out) == len(readings):
        raise SignInNeededError("\n".join(signed_out))
    return readings


async def _read_server(server: McpServer, lists: SavedLists | None) -> Reading:
    records = lists.tools_of(server.name) if lists and lists.replays else await list_tools(server)
    if lists:
        lists.keep(server.name, records)
    return server_reading(server, records)


def server_reading(server: McpServer, records: Iterable[Any]) -> Reading:
    reading = Reading(f"mcp:{server.name}")
    shown = [each for each in records if server.offers(as_text(as_dict(each).get("name")))]
    read_tools(shown, server.name, reading)
    for caveat in server.caveats:
        reading.warn(caveat)
    call = {"server": server.name}
    reading.tools = [dataclasses.replace(tool, source="mcp", call=call) for tool in reading.tools]
    return reading


async def list_tools(server: McpServer) -> list[Any]:
    require_sdk()
    from tooldeps.clients.mcp_session import McpSession

    session = McpSession[None](server)
    async with session.opened(read_timeout_seconds=server.timeout):
        return await session.listed("tools")
