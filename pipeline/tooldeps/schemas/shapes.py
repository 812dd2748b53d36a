"""JSON Schemas with references and combinators flattened, one level at a time."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from tooldeps.catalog import REF_PREFIX, Schema

MAX_BRANCHES = 64  # schemas merged into one shape; bounds recursive and very wide unions
_SCALARS = frozenset({"string", "integer", "number", "boolean"})
_BRANCHING = frozenset({"$ref", "allOf", "anyOf", "oneOf"})


class Shape(NamedTuple):
    """What a schema allows, over all of its branches."""

    type: str = "any"
    is_scalar: bool = True  # also for a field that is either an id or the expanded object
    description: str = ""
    choices: Sequence[Any] = ()
    pattern: str = ""
    format: str = ""
    has_default: bool = False
    names: Sequence[str] = ()  # of the definitions that it refers to
    properties: Mapping[str, Any] = MappingProxyType({})
    required: Sequence[str] = ()
    items: Any = None


class Shapes:
    """Flattens the schemas that share one set of definitions, each of them once."""

    def __init__(self, definitions: Mapping[str, Schema]) -> None:
        self._definitions = definitions
        self._known: dict[int, Shape] = {}

    def of(self, schema: Schema | None) -> Shape:
        if schema is None:
            return Shape()
        shape = self._known.get(id(schema))
        if shape is None:
            flat = schema if _BRANCHING.isdisjoint(schema) else self._merge(schema)
            shape = self._known[id(schema)] = _shape(flat)
        return shape

    def element(self, schema: Schema) -> tuple[Shape, bool]:
        """Return the shape of one value, and whether the schema is an array of them."""
        shape = self.of(schema)
        if shape.type == "array":
            return self.of(shape.items), True
        return shape, False

    def _merge(self, schema: Schema) -> Schema:
        """Join all branches into one schema, in which the nearest keyword wins."""
        merged: Schema = {"type": [], "names": [], "required": [], "enum": [], "properties": {}}
        # A name that only one alternative requires is not required of the whole.
        branches = [(schema, True)]
        for branch, binding in branches:
            merged["type"] += _types(branch)
            merged["enum"] += _choices(branch)
            merged["required"] += branch.get("required", ()) if binding else ()
            merged["properties"] = branch.get("properties", {}) | merged["properties"]
            merged = branch | merged
            if len(branches) >= MAX_BRANCHES:
                continue
            name = branch.get("$ref", "").removeprefix(REF_PREFIX)
            if name and name not in merged["names"]:
                merged["names"].append(name)
                if name in self._definitions:
                    branches.append((self._definitions[name], binding))
            for keyword in ("allOf", "anyOf", "oneOf"):
                parts = [part for part in branch.get(keyword, ()) if part.get("type") != "null"]
                binds = binding and (keyword == "allOf" or len(parts) == 1)
                branches.extend((part, binds) for part in parts[:MAX_BRANCHES])
        return {**merged, "$ref": merged.pop("names")}


def _shape(schema: Schema) -> Shape:
    """A merged schema holds the names that it referred to, as a list, under `$ref`."""
    get = schema.get
    types, properties, items = _types(schema), get("properties") or {}, get("items")
    kind = types[0] if types else "object" if properties else "array" if items else "any"
    return Shape(
        kind,
        kind == "any" or not _SCALARS.isdisjoint(types),
        get("description", ""),
        _choices(schema),
        get("pattern", ""),
        get("format", ""),
        bool(get("default")),
        get("$ref", ()),
        properties,
        get("required", ()),
        items,
    )


def _types(schema: Schema) -> Sequence[str]:
    declared = schema.get("type", ())
    if isinstance(declared, str):
        return () if declared == "null" else (declared,)
    return [name for name in declared if name != "null"]


def _choices(schema: Schema) -> Sequence[Any]:
    return schema.get("enum") or ((schema["const"],) if "const" in schema else ())
