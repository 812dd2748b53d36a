"""Describes a result's fields and types, without any key that might be data."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Set
from functools import lru_cache
from itertools import islice
from typing import Any, Literal

from tooldeps.catalog import Schema
from tooldeps.results.sightings import EACH_ENTRY, EACH_ITEM, Position, field_names, repeated_keys

FieldType = Literal["array", "boolean", "integer", "null", "number", "string"]

_DEEPEST = 8
_MOST_MEMBERS = 50  # read of one list or table
_LONGEST_PATH = 64  # steps
_TYPES: dict[type, FieldType] = {bool: "boolean", int: "integer", float: "number", str: "string"}
_STEP = re.compile(r"(\[\*\]|\.\*)|\.([A-Za-z_]\w*)|\['((?:[^'\\]|\\.)*)'\]", re.ASCII)


def fields_of(result: Any, vocabulary: Set[str]) -> dict[str, set[FieldType]]:
    """The path of each scalar and each empty list.

    A key that may be data becomes `.*`, or is left out if it holds a scalar.
    """
    found, repeated = defaultdict(set), repeated_keys(result)

    def names_in(entries: dict[str, Any]) -> Set[str]:
        return field_names(entries, vocabulary, repeated.get(id(entries), ()))

    for steps, kind in _ends(result, (), names_in):
        found[Position(steps).path].add(kind)
    return dict(found)


def _ends(
    value: Any, steps: tuple[str, ...], names_in: Callable[[dict[str, Any]], Set[str]]
) -> Iterator[tuple[tuple[str, ...], FieldType]]:
    if len(steps) > _DEEPEST:
        return
    if isinstance(value, dict):
        names = names_in(value)
        for key in names:
            yield from _ends(value[key], (*steps, key), names_in)
        entries = (each for key, each in value.items() if key not in names)
        for each in islice(entries, _MOST_MEMBERS):
            if isinstance(each, dict | list):
                yield from _ends(each, (*steps, EACH_ENTRY), names_in)
    elif not isinstance(value, list):
        yield steps, _TYPES.get(type(value), "null")
    elif not value:
        yield steps, "array"
    else:
        for each in value[:_MOST_MEMBERS]:
            yield from _ends(each, (*steps, EACH_ITEM), names_in)


@lru_cache(1 << 14)
def steps_of(path: str) -> tuple[str, ...]:
    """Undo `Position.path`. Any other JSONPath raises `ValueError`."""
    steps = tuple(
        wildcard or name or re.sub(r"\\(['\\])", r"\1", quoted)
        for wildcard, name, quoted in _STEP.findall(path)
    )
    if not path.startswith("$") or _STEP.sub("", path[1:]) or len(steps) > _LONGEST_PATH:
        raise ValueError(f"a path has up to {_LONGEST_PATH} names and wildcards: $.items[*].id")
    return steps


def is_plain(path: str) -> bool:
    """Whether `steps_of` can read it."""
    try:
        steps_of(path)
    except ValueError:
        return False
    return True


def layout_of(path: str) -> tuple[str, ...]:
    """Its steps with one kind of wildcard, since `[*]` and `.*` select the same."""
    return tuple(EACH_ITEM if step == EACH_ENTRY else step for step in steps_of(path))


def schema_of(fields: Mapping[str, Collection[str]]) -> Schema:
    """The output schema that a tool with these fields could have declared."""
    root: Schema = {}
    for path, kinds in sorted(fields.items()):
        node = root
        for step in steps_of(path):
            node["type"] = "array" if step == EACH_ITEM else "object"
            if step in (EACH_ITEM, EACH_ENTRY):
                node = node.setdefault("items" if step == EACH_ITEM else "additionalProperties", {})
            else:
                node = node.setdefault("properties", {}).setdefault(step, {})
        if stated := [kind for kind in kinds if kind != "null"]:
            node.setdefault("type", stated[0] if len(stated) == 1 else stated)
    return root
