"""Finding tool records inside envelopes, pages and groups."""

from typing import Any

from tooldeps.sources.lists.tool_lists import is_tool, read_tools
from tooldeps.sources.reading import Reading
from tooldeps.support.loose import as_dict, as_list, first_of

_TOOL_LISTS = ("tools", "functions", "functionDeclarations", "function_declarations")
_ENVELOPES = ("result", "items", "data", "toolConfig", "config", "request")
_MAX_ENVELOPES = 6
_BARE_TOOL_KEYS = frozenset({"name", "title", "description", "annotations"})


class ToolPages:
    """The tool records of a file, out of whatever envelopes they came in."""

    def __init__(self) -> None:
        self._records: list[Any] = []
        self._continuing: list[bool] = []
        self._stated_total = 0

    def gather(self, value: Any, depth: int = 0) -> bool:
        """Return whether the value holds a tool list, even an empty one."""
        if depth > _MAX_ENVELOPES:
            return False
        if isinstance(value, list):
            if any(map(is_tool, value)):
                self.add_records(value, depth)
                return True
            return sum(self.gather(each, depth + 1) for each in value) > 0
        if not isinstance(value, dict) or "formatVersion" in value:
            return False
        for key in _TOOL_LISTS:
            if (records := _tool_list(value.get(key))) is not None:
                self._note_page(value)
                self.add_records(records, depth)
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

    def add_records(self, records: list[Any], depth: int = 0) -> None:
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


def is_list_of_names(value: Any) -> bool:
    return bool(as_list(value)) and all(
        "name" in as_dict(each) and each.keys() <= _BARE_TOOL_KEYS for each in value
    )
