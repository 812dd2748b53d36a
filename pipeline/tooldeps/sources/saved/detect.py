"""Recognising a catalog by its content, and handing it to its reader."""

from pathlib import Path
from typing import Any

from tooldeps.catalog import Attachment
from tooldeps.errors import BrokenToolError, TooldepsError
from tooldeps.sources.lists.pages import ToolPages, is_list_of_names
from tooldeps.sources.lists.tool_lists import is_tool
from tooldeps.sources.mcp.client_config import server_entries
from tooldeps.sources.reading import Claim, NotACatalogError, Reading, SavedDocument
from tooldeps.sources.table import file_formats, format_of
from tooldeps.support.loose import as_dict, as_list, as_text, kind_of


def read_values(
    values: list[Any],
    name: str,
    origin: str,
    *,
    path: Path | None = None,
    line: int = 1,
    claims: Claim | None = None,
) -> list[Reading]:
    """Read a file's top-level values: each spec alone, and all tool lists as one.

    `name` is the toolkit's, where the content gives none.
    """
    readings, rest = [], []
    for value in values:
        if file_format := format_of(value):
            try:
                readings.append(file_format.read(SavedDocument(value, name, origin, path)))
            except BrokenToolError as error:
                raise TooldepsError(f"{origin}: {error}") from None
        elif claims and claims(value):
            readings.append(Reading(origin, attachments=[Attachment(origin, value)]))
        else:
            rest.append(value)
    pages = ToolPages()
    if len(rest) == 1 and (rest[0] == [] or is_list_of_names(rest[0])):
        rest = [{"tools": rest[0]}]
    if pages.gather(rest):
        readings.append(pages.read(name, origin))
    if not readings:
        raise not_a_catalog(values, f"{origin}: line {line}")
    return readings


def is_lone_tool(value: Any) -> bool:
    return is_tool(value) and not format_of(value) and not is_doubtful(value)


def is_doubtful(value: Any) -> bool:
    """Whether a file passes for a catalog only because the user names it as one.

    A CI pipeline has a name and parameters too, and a spec's tags have names and descriptions.
    """
    if isinstance(value, dict):
        is_described = "description" in value or "type" in value
        return "name" in value and "parameters" in value and not (is_described or format_of(value))
    return is_list_of_names(value)


def not_a_catalog(values: list[Any], place: str) -> NotACatalogError:
    return NotACatalogError(f"{place}: not a tool catalog: {_describe(values)}")


def _describe(values: list[Any]) -> str:
    value = values[0] if values else None
    fields = as_dict(value)
    error = fields.get("error") or next(iter(as_list(fields.get("errors"))), None)
    if message := as_text(as_dict(error).get("message") or error):
        return f"it is an error reply ({message[:200]!r})"
    if "formatVersion" in fields:
        return "it was written by tooldeps; build from the catalog that it came from"
    if server_entries(value) is not None:
        return "it is an MCP client's config; name the file as a source to start its servers"
    info = as_dict(as_dict(fields.get("collection", fields)).get("info"))
    if "_postman_id" in info or "postman.com/" in as_text(info.get("schema")):
        return (
            "it is a Postman collection. Convert it to OpenAPI, and build from that: "
            "npx postman-to-openapi@3 COLLECTION.json -f openapi.yaml"
        )
    found = kind_of(value)
    if entry := fields or as_dict(next(iter(as_list(value)), None)):
        keys = ", ".join(repr(key[:40]) for key in list(entry)[:5])
        found += f" with the keys {keys}" if fields else f" of objects with the keys {keys}"
    titles = ", ".join(each.title for each in file_formats())
    return f"it holds {found}. Expected {titles}, or Composio, MCP, OpenAI or Anthropic tools"
