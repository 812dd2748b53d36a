"""Reads a framework's message objects as plain records, without importing the framework."""

import dataclasses
from collections import deque
from collections.abc import Mapping
from enum import Enum
from typing import Any

from tooldeps.results.unwrap import plain

Record = Mapping[str, Any]
LISTS = (list, tuple, deque)


def opened(value: Any) -> Any:
    """An object's fields, one level down: deeper lie agents, clients and their keys."""
    if isinstance(value, dict | str | list | Mapping | Enum | type) or value is None:
        return value
    if (dumped := plain(value)) is not value:
        return dumped
    if dataclasses.is_dataclass(value):
        return {each.name: getattr(value, each.name, None) for each in dataclasses.fields(value)}
    return getattr(value, "__dict__", None) or value


def record(value: Any) -> Record:
    value = opened(value)
    return value if isinstance(value, Mapping) else {}


def listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, LISTS) else [] if value is None else [value]


def records(value: Any) -> list[Record]:
    return [found for each in listed(value) if (found := record(each))]


def word(item: Record, *keys: str) -> str:
    """The first of these fields that holds a name or an id."""
    for key in keys:
        value = item.get(key)
        value = value.value if isinstance(value, Enum) else value
        if isinstance(value, str | int) and value != "":
            return str(value)
    return ""
