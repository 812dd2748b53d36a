"""Flattens `$ref`, allOf, anyOf and oneOf into one schema."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import NamedTuple

from tooldeps.catalog import Schema, with_definitions
from tooldeps.schemas.keywords import ALTERNATIVES, types_of, with_note
from tooldeps.schemas.walk import branches
from tooldeps.support.limits import MAX_MERGED_SCHEMAS, MAX_REF_CHAIN


def merged(schema: Schema, definitions: Mapping[str, Schema]) -> Schema:
    """Fold a schema's `$ref` and `allOf` parts into it. The first to state a keyword wins."""
    return _all_of(branches(schema, definitions, ("allOf",)), ("$ref", "allOf"))


def _all_of(parts: Iterable[Schema], without: tuple[str, ...] = ()) -> Schema:
    whole: Schema = {}
    for part in parts:
        for keyword, value in part.items():
            if keyword == "properties" and keyword in whole:
                own = whole[keyword]
                both = {n: _all_of((own[n], value[n])) for n in own.keys() & value.keys()}
                whole[keyword] = own | value | both
            elif keyword == "required" and keyword in whole:
                whole[keyword] = list(dict.fromkeys(whole[keyword] + value))
            elif keyword not in without:
                whole.setdefault(keyword, value)
    return whole


class RequiredChoice(NamedTuple):
    """What is left of a union: the names that each alternative requires beyond the others."""

    keyword: str
    options: list[tuple[str, ...]]
    had_properties: bool  # then these names alone may not tell the alternatives apart


class MergedObject:
    """A schema as one object, with the properties of all its parts and alternatives.

    What every alternative requires is required. Past a limit it stops, and `excess` says which.
    """

    def __init__(
        self, schema: Schema, definitions: Mapping[str, Schema], limit: int = MAX_MERGED_SCHEMAS
    ) -> None:
        self._definitions = definitions
        self._limit = self._left = limit
        self.excess = ""
        self.schema, self.choices = self._merge(schema, set(), 0)

    def _merge(
        self, schema: Schema, above: set[int], depth: int
    ) -> tuple[Schema, list[RequiredChoice]]:
        parts = list(islice(branches(schema, self._definitions, ("allOf",)), self._left + 1))
        self._left -= len(parts)
        if self._left < 0:
            self.excess = f"its $refs expand past the limit of {self._limit:,} schemas"
        elif depth > MAX_REF_CHAIN:
            self.excess = f"its inputs lie behind more than {MAX_REF_CHAIN} unions"
        whole = _all_of(parts, ("$ref", "allOf", *ALTERNATIVES))
        whole["properties"] = dict(whole.get("properties", ()))
        whole["required"] = list(whole.get("required", ()))
        # An alternative may extend the very schema that lists it.
        unions = [(k, p[k]) for p in parts for k in ALTERNATIVES if k in p and id(p) not in above]
        above = above | set(map(id, parts))
        choices = []
        for keyword, union in unions:
            options = [self._merge(o, above, depth + 1)[0] for o in union if not self.excess]
            objects = [o for o in options if "object" in (types_of(o) or ["object"])]
            if choice := _unite(whole, keyword, objects):
                choices.append(choice)
        return whole, choices


def _unite(whole: Schema, keyword: str, options: list[Schema]) -> RequiredChoice | None:
    offered: dict[str, list[Schema]] = {}
    for option in options:
        for name, schema in option["properties"].items():
            offered.setdefault(name, []).append(schema)
    properties, required = whole["properties"], whole["required"]
    properties |= {name: _either(each) for name, each in offered.items() if name not in properties}
    lists = [option["required"] for option in options]
    required += [
        n for n in next(iter(lists), ()) if n not in required and all(n in x for x in lists)
    ]
    rest = list(dict.fromkeys(tuple(n for n in names if n not in required) for names in lists))
    if not (rest and all(rest)):
        return None
    properties |= {name: {} for names in rest for name in names if name not in properties}
    return RequiredChoice(keyword, rest, bool(offered))


def _either(schemas: list[Schema]) -> Schema:
    """One schema for a property that several alternatives declare."""
    first = schemas[0]
    if all(schema == first for schema in schemas):
        return first
    shared: Schema = {key: first[key] for key in ("description", "title") if key in first}
    if "type" in first and all(schema.get("type") == first["type"] for schema in schemas):
        shared["type"] = first["type"]
    return {**shared, "anyOf": list({repr(schema): schema for schema in schemas}.values())}


def as_one_object(schema: Schema, definitions: Mapping[str, Schema]) -> Schema:
    """Merge a schema into one object, and put the choices that are left into words."""
    whole = MergedObject(schema, definitions)
    result = whole.schema
    for keyword, options, _ in whole.choices:
        amount = "exactly" if keyword == "oneOf" else "at least"
        result = with_note(
            result, f"Give {amount} one of: {'; '.join(map(' and '.join, options))}."
        )
    return result


def flat_root(schema: Schema, refused: tuple[str, ...]) -> Schema:
    """Return a tool's input schema as an object with none of the refused keywords on top."""
    definitions = schema.get("$defs", {})
    if any(keyword in schema for keyword in refused):
        schema = as_one_object(schema, definitions)
    kept = {keyword: value for keyword, value in schema.items() if keyword not in refused}
    return with_definitions(kept | {"type": "object"}, definitions)
