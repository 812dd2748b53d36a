"""What a server lists: tools, prompts, resources and templates."""

import logging
from functools import partial
from typing import Any

from mcp import MCPError, types
from mcp.types.methods import validate_server_result
from mcp.types.version import LATEST_HANDSHAKE_VERSION
from pydantic import ValidationError

from tooldeps.clients.mcp_session import LIST_METHODS, Kind, McpSession
from tooldeps.gateway.wire import Json
from tooldeps.support.loose import as_dict, as_text

logger = logging.getLogger(__name__)


async def list_all(session: McpSession[Any], kind: Kind) -> list[Json]:
    declared = getattr(session.client.server_capabilities, kind.replace("Template", ""))
    # Some servers have tools that they do not declare, and many declare lists that they lack.
    if kind != "tools" and declared is None:
        return []
    try:
        return await session.listed(kind, partial(_valid_entries, session, kind))
    except MCPError as error:
        if error.code != types.METHOD_NOT_FOUND:
            raise
        return []


def _valid_entries(session: McpSession[Any], kind: Kind, entries: list[Any]) -> list[Json]:
    """Drop the entries that break the protocol: a client refuses a whole list for one."""
    kept = []
    for entry in map(as_dict, entries):
        if as_dict(entry.get("execution")).get("taskSupport") == "required":
            server, name = session.server.name, as_text(entry.get("name"))
            logger.warning("%s: left out %r, which runs only as a task", server, name)
            continue
        item = _mended_tool(entry) if kind == "tools" else entry
        if not _is_valid(kind, for_old_clients(item)):
            item.pop("outputSchema", None)  # a tool can do without it
        if _is_valid(kind, for_old_clients(item)):
            kept.append(item if session.is_modern else for_old_clients(item))
        else:
            server, name = session.server.name, as_text(item.get("name"))
            logger.warning("%s: left out %r, a malformed entry of its %s", server, name, kind)
    return kept


def for_old_clients(item: Json) -> Json:
    """They know only of results that are objects, and some refuse `true` as a property's schema."""
    fields = dict(item)
    if as_dict(fields.get("outputSchema")).get("type") != "object":
        fields.pop("outputSchema", None)
    for key in fields.keys() & {"inputSchema", "outputSchema"}:
        if properties := as_dict(as_dict(fields[key]).get("properties")):
            spelt = {name: _as_object(schema) for name, schema in properties.items()}
            fields[key] = {**fields[key], "properties": spelt}
    return fields


def _as_object(schema: Any) -> Any:
    return {} if schema is True else {"not": {}} if schema is False else schema


def _mended_tool(tool: Json) -> Json:
    # `execution` offers tasks, which are not relayed.
    fields = {key: value for key, value in tool.items() if value is not None and key != "execution"}
    if not isinstance(fields.get("outputSchema", {}), dict):
        del fields["outputSchema"]
    schema = {"type": "object", **as_dict(tool.get("inputSchema"))}
    unset = {key for key in ("properties", "required") if schema.get(key) is None}
    return {**fields, "inputSchema": {k: v for k, v in schema.items() if k not in unset}}


def _is_valid(kind: Kind, item: Any) -> bool:
    try:
        validate_server_result(LIST_METHODS[kind], LATEST_HANDSHAKE_VERSION, {kind: [item]})
    except ValidationError:
        return False
    return True
