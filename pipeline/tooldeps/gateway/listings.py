"""What a server lists: tools, prompts, resources and templates."""

import logging
from typing import Any, Literal

from mcp import Client, MCPError, types
from mcp.types.methods import validate_server_result
from mcp.types.version import LATEST_HANDSHAKE_VERSION
from pydantic import ValidationError

from tooldeps.clients.mcp_pages import Page, all_pages, cursor_in
from tooldeps.gateway.wire import AnyRequest, AnyResult, Json
from tooldeps.support.loose import as_dict, as_list, as_text

Kind = Literal["tools", "prompts", "resources", "resourceTemplates"]
METHODS: dict[Kind, str] = {
    "tools": "tools/list",
    "prompts": "prompts/list",
    "resources": "resources/list",
    "resourceTemplates": "resources/templates/list",
}
KINDS = {method: kind for kind, method in METHODS.items()}

logger = logging.getLogger(__name__)


async def list_all(client: Client, kind: Kind) -> list[Json]:
    """Every page of one list. The client's middleware must have `sieved` them."""

    async def fetch(cursor: str | None) -> Page:
        if kind == "tools":  # by this route the SDK learns which arguments travel in headers too
            listed = await client.list_tools(cursor=cursor)
            page = listed.model_dump(by_alias=True, mode="json", exclude_unset=True)
        else:
            params = {} if cursor is None else {"cursor": cursor}
            request = AnyRequest(method=METHODS[kind], params=params)
            page = (await client.session.send_request(request, AnyResult)).fields
        return page[kind], cursor_in(page)

    capability = kind.replace("Template", "")
    # Some servers have tools that they do not declare, and many declare lists that they lack.
    if kind != "tools" and getattr(client.server_capabilities, capability) is None:
        return []
    try:
        return await all_pages(client, capability, fetch)
    except MCPError as error:
        if error.code != types.METHOD_NOT_FOUND:
            raise
        return []


def sieved(page: Json, kind: Kind, server: str, *, is_modern: bool) -> Json:
    """Drop the entries that break the protocol: a client refuses a whole list for one."""
    kept = []
    for entry in map(as_dict, as_list(page.get(kind))):
        item = _mended_tool(entry) if kind == "tools" else entry
        if not _is_valid(kind, for_old_clients(item)):
            item.pop("outputSchema", None)  # a tool can do without it
        if _is_valid(kind, for_old_clients(item)):
            kept.append(item if is_modern else for_old_clients(item))
        else:
            name = as_text(item.get("name"))
            logger.warning("%s: left out %r, a malformed entry of its %s", server, name, kind)
    return {**page, kind: kept, "nextCursor": cursor_in(page)}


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
        validate_server_result(METHODS[kind], LATEST_HANDSHAKE_VERSION, {kind: [item]})
    except ValidationError:
        return False
    return True
