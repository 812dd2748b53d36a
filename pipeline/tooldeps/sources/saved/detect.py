"""Recognising a catalog by its content, and handing it to its reader."""

from pathlib import Path
from typing import Any

from tooldeps.errors import BrokenToolError, TooldepsError
from tooldeps.sources.reading import NotACatalogError, Reading
from tooldeps.sources.tool_lists import is_tool, read_tools
from tooldeps.support.loose import as_dict, as_list, as_text, first_of, kind_of

_TOOL_LISTS = ("tools", "functions", "functionDeclarations", "function_declarations")
_ENVELOPES = ("result", "items", "data", "toolConfig")
_MAX_ENVELOPES = 6
_BARE_TOOL_KEYS = frozenset({"name", "title", "description", "annotations"})


def read_values(
    values: list[Any], name: str, origin: str, *, path: Path | None = None, line: int = 1
) -> list[Reading]:
    """Read a file's top-level values: each spec alone, and all tool lists as one.

    `name` is the toolkit's, where the content gives none.
    """
    specs = [value for value in values if _is_spec(value)]
    readings = [_read_spec(spec, name, origin, path) for spec in specs]
    rest = [value for value in values if not _is_spec(value)]
    pages = _Pages()
    if len(rest) == 1 and (rest[0] == [] or _is_list_of_names(rest[0])):
        rest = [{"tools": rest[0]}]
    if pages.gather(rest, 0):
        readings.append(pages.read(name, origin))
    if not readings:
        raise NotACatalogError(f"{origin}: line {line}: not a tool catalog: {_describe(values)}")
    return readings


def server_entries(document: Any) -> dict[str, Any] | None:
    """The servers of an MCP client's config file, or None if the document is no such file."""
    fields = as_dict(document)
    if isinstance(fields.get("mcpServers"), dict):
        return as_dict(fields["mcpServers"])
    # VS Code writes `servers`, which other formats use too.
    if fields.keys() <= {"servers", "inputs", "$schema"} and as_dict(fields.get("servers")):
        return as_dict(fields["servers"])
    return None


def is_lone_tool(value: Any) -> bool:
    return is_tool(value) and not _is_spec(value) and not is_doubtful(value)


def is_doubtful(value: Any) -> bool:
    """Whether a file passes for a catalog only because the user names it as one.

    A CI pipeline has a name and parameters too, and a spec's tags have names and descriptions.
    """
    if isinstance(value, dict):
        is_described = "description" in value or "type" in value
        return "name" in value and "parameters" in value and not (is_described or _is_spec(value))
    return _is_list_of_names(value)


def _is_list_of_names(value: Any) -> bool:
    return bool(as_list(value)) and all(
        "name" in as_dict(each) and each.keys() <= _BARE_TOOL_KEYS for each in value
    )


def _is_discovery(document: dict[str, Any]) -> bool:
    return document.get("kind") == "discovery#restDescription" or (
        "discoveryVersion" in document and "name" in document and "items" not in document
    )


def _is_spec(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    version = as_text(first_of(value, "openapi", "swagger"))
    return _is_discovery(value) or (version[:1].isdigit() and len(value) > 1)


def _read_spec(spec: dict[str, Any], name: str, origin: str, path: Path | None) -> Reading:
    from tooldeps.sources.google.discovery import read_discovery
    from tooldeps.sources.openapi.spec import read_openapi

    reading = Reading(origin)
    try:
        if _is_discovery(spec):
            reading.qualifiers = (as_text(spec.get("version")),)
            read_discovery(spec, as_text(spec.get("name")).lower() or name, reading)
        else:
            reading.qualifiers = (as_text(as_dict(spec.get("info")).get("version")), name)
            read_openapi(spec, name, path, reading)
    except BrokenToolError as error:
        raise TooldepsError(f"{origin}: {error}") from None
    return reading


class _Pages:
    """The tool records of a file, out of whatever envelopes they came in."""

    def __init__(self) -> None:
        self._records: list[Any] = []
        self._continuing: list[bool] = []
        self._stated_total = 0

    def gather(self, value: Any, depth: int) -> bool:
        """Return whether the value holds a tool list, even an empty one."""
        if depth > _MAX_ENVELOPES:
            return False
        if isinstance(value, list):
            if any(map(is_tool, value)):
                self._add_records(value, depth)
                return True
            return sum(self.gather(each, depth + 1) for each in value) > 0
        if not isinstance(value, dict) or "formatVersion" in value:
            return False
        for key in _TOOL_LISTS:
            if (records := _tool_list(value.get(key))) is not None:
                self._note_page(value)
                self._add_records(records, depth)
                return True
        for key in _ENVELOPES:
            if self.gather(value.get(key), depth + 1):
                if key == "items":
                    self._note_page(value)
                return True
        return False

    def read(self, toolkit: str, origin: str) -> Reading:
        reading = Reading(origin)
        read_tools(self._records, toolkit, reading)
        if self._continuing and all(self._continuing):
            reading.warn("this list has a next cursor, so it is only one page of the tools")
        elif self._stated_total > len(self._records):
            counts = f"{len(self._records)} of {self._stated_total}"
            reading.warn(f"this list holds {counts} tools, so it is only one page of them")
        return reading

    def _add_records(self, records: list[Any], depth: int) -> None:
        """An entry may itself be a group, such as an OpenAI namespace or Gemini's declarations."""
        for record in records:
            if is_tool(record) or not self.gather(record, depth + 1):
                self._records.append(record)

    def _note_page(self, page: dict[str, Any]) -> None:
        self._continuing.append(bool(first_of(page, "nextCursor", "next_cursor")))
        total = first_of(page, "total_items", "totalItems")
        self._stated_total = max(self._stated_total, total if type(total) is int else 0)


def _tool_list(value: Any) -> list[Any] | None:
    """The records under a key such as `tools`, unless they are something else of that name."""
    if isinstance(value, dict):
        named = [{"name": name, **as_dict(record)} for name, record in value.items()]
        return named if any(map(is_tool, named)) else None
    if isinstance(value, list) and (not value or any(map(_could_be_tool, value))):
        return value
    return None


def _could_be_tool(record: Any) -> bool:
    fields = as_dict(record)
    is_bare = "name" in fields and ("description" in fields or fields.keys() <= _BARE_TOOL_KEYS)
    return is_bare or is_tool(fields) or any(as_list(fields.get(key)) for key in _TOOL_LISTS)


def _describe(values: list[Any]) -> str:
    value = values[0] if values else None
    fields = as_dict(value)
    if message := as_text(as_dict(fields.get("error")).get("message") or fields.get("error")):
        return f"it is an error reply ({message[:200]!r})"
    if "formatVersion" in fields:
        return "it was written by tooldeps; build from the catalog that it came from"
    if server_entries(value) is not None:
        return "it is an MCP client's config; name the file as a source to start its servers"
    found = kind_of(value)
    if entry := fields or as_dict(next(iter(as_list(value)), None)):
        keys = ", ".join(repr(key[:40]) for key in list(entry)[:5])
        found += f" with the keys {keys}" if fields else f" of objects with the keys {keys}"
    return (
        f"it holds {found}. Expected Composio, MCP, OpenAI or Anthropic tools, "
        "an OpenAPI spec or a Google discovery document"
    )
