"""How a tool's inputs changed: by the schemas that the committed artifacts hold."""

import json
from collections.abc import Iterator, Set
from dataclasses import dataclass
from typing import Any

from tooldeps.catalog import Schema, Tool
from tooldeps.graph.model import Graph
from tooldeps.graph.outlines import outlined_tool
from tooldeps.language.words import split_words
from tooldeps.review.diff.changes import Change
from tooldeps.schemas.keywords import ALTERNATIVES, allowed_values, implied_types, types_of
from tooldeps.schemas.merge import merged
from tooldeps.schemas.repair import repaired

_ANY = "any"


@dataclass(frozen=True, slots=True)
class _InputField:
    types: frozenset[str]
    required: bool
    values: tuple[str, ...] | None = None  # the only ones allowed, as JSON
    schema: Schema | None = None  # the part that has fields of its own
    origin: str = ""  # its schema as written, which ends a walk through a recursive one
    takes_null: bool = False


_Members = dict[str, _InputField]


def input_changes(old: Graph, was: str, new: Graph, now: str) -> Iterator[Change]:
    old_tool, new_tool = outlined_tool(old, was), outlined_tool(new, now)
    if old_tool and new_tool and _whole_schema(old_tool) != _whole_schema(new_tool):
        yield from _schema_changes(old_tool, new_tool)
    else:
        yield from _field_changes(now, "", _declared(old, was), _declared(new, now))
    yield from _group_changes(old, was, new, now)


def _whole_schema(tool: Tool) -> Schema:
    return tool.standalone(tool.input_schema)


def _declared(graph: Graph, slug: str) -> _Members:
    return {
        input.name: _InputField(frozenset(input.type.split("|")), input.required)
        for input in graph.nodes[slug].inputs
    }


def _field_changes(tool: str, prefix: str, before: _Members, after: _Members) -> Iterator[Change]:
    respelt = _respelt(before, after)
    for old, new in respelt.items():
        yield Change("input-renamed", tool, prefix + old, after=(prefix + new,), breaking=True)
    before = {respelt.get(name, name): field for name, field in before.items()}
    for name in sorted(before.keys() | after.keys()):
        was, now, place = before.get(name), after.get(name), prefix + name
        if now is None:
            yield Change("input-removed", tool, place, breaking=True)
        elif now.required and not (was and was.required):
            remark = "" if was else "a new input"
            yield Change("input-required", tool, place, breaking=True, remark=remark)
        elif was is None:
            yield Change("input-added", tool, place)
        elif was.required and not now.required:
            yield Change("input-optional", tool, place)
        if was and now:
            yield from _value_changes(tool, place, was, now)


def _respelt(before: _Members, after: _Members) -> dict[str, str]:
    """Pair `sheetId` with the `sheet_id` that took its place."""
    added = {"".join(split_words(name)): name for name in after if name not in before}
    gone = {"".join(split_words(name)): name for name in before if name not in after}
    return {name: added[letters] for letters, name in gone.items() if letters in added}


def _value_changes(tool: str, place: str, was: _InputField, now: _InputField) -> Iterator[Change]:
    lost = {"null"} if was.takes_null and not now.takes_null else set()
    narrower = not _accepts(now.types, was.types | lost)
    if narrower or was.types != now.types:
        before, after = ("|".join(sorted(types)) for types in (was.types | lost, now.types))
        yield Change("input-retyped", tool, place, (before,), (after,), narrower)
    if narrower:
        return
    if now.values is not None and was.values is None:
        yield Change("values-restricted", tool, place, after=now.values, breaking=True)
    elif now.values is not None and was.values is not None:
        kept = set(now.values)
        if gone := tuple(value for value in was.values if value not in kept):
            yield Change("values-removed", tool, place, before=gone, breaking=True)


def _accepts(types: Set[str], earlier: Set[str]) -> bool:
    return _ANY in types or earlier <= (types | {"integer"} if "number" in types else types)


def _group_changes(old: Graph, was: str, new: Graph, now: str) -> Iterator[Change]:
    earlier = old.preconditions[was]
    given = [{required.name} for required in earlier.required]
    given += [set(group.params) for group in earlier.groups]
    for group in new.preconditions[now].groups:
        if not any(names <= set(group.params) for names in given):
            yield Change("group-required", now, after=group.params, breaking=True)


def _schema_changes(old: Tool, new: Tool) -> Iterator[Change]:
    """Walk both schemas in step. A definition that is used twice is compared once."""
    was, now = _Fields(old), _Fields(new)
    pending = [("", was.members(was.root), now.members(now.root))]
    seen: set[tuple[str, str]] = set()
    for prefix, earlier, later in pending:
        yield from _field_changes(new.slug, prefix, earlier, later)
        for name in sorted(earlier.keys() & later.keys()):
            first, second = earlier[name].schema, later[name].schema
            pair = (earlier[name].origin, later[name].origin)
            if first and second and pair not in seen:
                if '"$ref"' in pair[0] + pair[1]:
                    seen.add(pair)
                pending.append((prefix + name, *_in_both(was.items(first), now.items(second))))
                if "properties" in second and "object" in earlier[name].types:
                    pending.append((f"{prefix}{name}.", was.members(first), now.members(second)))


def _in_both(before: _Members, after: _Members) -> tuple[_Members, _Members]:
    shared = before.keys() & after.keys()
    return {name: before[name] for name in shared}, {name: after[name] for name in shared}


class _Fields:
    """Reads the fields of one tool's input schema."""

    def __init__(self, tool: Tool) -> None:
        self.root = repaired(tool, tool.input_schema)
        self._definitions = self.root.get("$defs", {})

    def members(self, schema: Schema) -> _Members:
        required, fields = schema.get("required", ()), schema.get("properties", {})
        return {name: self._field(inner, name in required) for name, inner in fields.items()}

    def items(self, schema: Schema) -> _Members:
        """Those of a list, of a tuple by their places, and the values of a map."""
        inner = {f"[{place}]": each for place, each in enumerate(schema.get("prefixItems", ()))}
        inner |= {"[]": schema.get("items"), ".*": schema.get("additionalProperties")}
        return {n: self._field(each, False) for n, each in inner.items() if isinstance(each, dict)}

    def _field(self, schema: Any, required: bool) -> _InputField:
        whole = merged(schema, self._definitions)
        options = [
            whole | merged(option, self._definitions)
            for keyword in ALTERNATIVES
            for option in whole.get(keyword, ())
        ] or [whole]
        takes_null = any("null" in types_of(option) for option in options)
        options = [option for option in options if types_of(option) != ["null"]]
        types = {name for option in options for name in implied_types(option) or [_ANY]} - {"null"}
        enums = list(map(allowed_values, options))
        values = None
        if enums and all(enums):
            listed = (value for enum in enums for value in enum if value is not None)
            values = tuple(json.dumps(value, ensure_ascii=False) for value in listed)
        only = options[0] if len(options) == 1 else None
        return _InputField(frozenset(types), required, values, only, json.dumps(schema), takes_null)
