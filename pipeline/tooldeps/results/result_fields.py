"""The shape of a result: its fields and their types, told in the catalog's own words."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Set
from functools import lru_cache
from itertools import islice
from typing import Any, Literal

from tooldeps.catalog import Schema
from tooldeps.language.words import is_plural, terms
from tooldeps.results.sightings import EACH_ENTRY, EACH_ITEM, Position, field_names

FieldType = Literal["array", "boolean", "integer", "null", "number", "string"]

_DEEPEST = 8
_MOST_MEMBERS = 50  # read of one list or table
_LONGEST_PATH = 64  # steps
_TYPES: dict[type, FieldType] = {bool: "boolean", int: "integer", float: "number", str: "string"}
_STEP = re.compile(r"(\[\*\]|\.\*)|\.([A-Za-z_]\w*)|\['((?:[^'\\]|\\.)*)'\]", re.ASCII)


def fields_of(result: Any, vocabulary: Set[str]) -> dict[str, set[FieldType]]:
    """The path of each scalar and each empty list.

    A key may be data, so one in words that the catalog never uses is left out. Inference could
    not have matched it with anything.
    """
    found = defaultdict(set)
    for steps, kind in _ends(result, (), vocabulary):
        found[Position(steps).path].add(kind)
    return dict(found)


def _ends(
    value: Any, steps: tuple[str, ...], vocabulary: Set[str]
) -> Iterator[tuple[tuple[str, ...], FieldType]]:
    if len(steps) > _DEEPEST:
        return
    if isinstance(value, dict):
        names = field_names(value, vocabulary)
        for key in names:
            if _is_familiar(key, value[key], vocabulary):
                yield from _ends(value[key], (*steps, key), vocabulary)
        entries = (each for key, each in value.items() if key not in names)
        for each in islice(entries, _MOST_MEMBERS):
            if isinstance(each, dict | list):
                yield from _ends(each, (*steps, EACH_ENTRY), vocabulary)
    elif not isinstance(value, list):
        yield steps, _TYPES.get(type(value), "null")
    elif not value:
        yield steps, "array"
    else:
        for each in value[:_MOST_MEMBERS]:
            yield from _ends(each, (*steps, EACH_ITEM), vocabulary)


def _is_familiar(key: str, value: Any, vocabulary: Set[str]) -> bool:
    """A list of records may have a name of its own, such as `matches`."""
    words = terms(key)
    if key in vocabulary or (words and set(words) <= vocabulary):
        return True
    holds_records = isinstance(value, list) and all(isinstance(each, dict) for each in value[:1])
    return holds_records and key[:1].islower() and is_plural(key)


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
