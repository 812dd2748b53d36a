"""JSON Schemas with references and combinators flattened, one level at a time."""

import math
from collections.abc import Mapping, Sequence
from itertools import islice
from types import MappingProxyType
from typing import Any, NamedTuple

from tooldeps.catalog import Schema
from tooldeps.schemas.keywords import COMBINATORS, allowed_values, types_of
from tooldeps.schemas.merge import MergedObject
from tooldeps.schemas.walk import branches, referred_name

_MOST_BRANCHES = 256  # merged into one shape; bounds recursive and very wide unions
_SCALARS = frozenset({"string", "integer", "number", "boolean"})
_BRANCHING = frozenset({"$ref", *COMBINATORS})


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
    values: Any = None  # the schema of a map's values
    span: float = math.inf  # from the least number that it allows to the greatest

    @property
    def is_number(self) -> bool:
        return self.type in ("integer", "number")


_ANYTHING = Shape()


class Shapes:
    """Flattens the schemas that share one set of definitions, each of them once."""

    def __init__(self, definitions: Mapping[str, Schema]) -> None:
        self._definitions = definitions
        self._known: dict[int, Shape] = {}

    def of(self, schema: Schema | None) -> Shape:
        if schema is None:
            return _ANYTHING
        shape = self._known.get(id(schema))
        if shape is None:
            shape = _shape(schema) if _BRANCHING.isdisjoint(schema) else self._merged(schema)
            self._known[id(schema)] = shape
        return shape

    def element(self, schema: Schema) -> tuple[Shape, bool]:
        """Return the shape of one value, and whether the schema is an array of them."""
        shape = self.of(schema)
        if shape.type == "array":
            return self.of(shape.items), True
        return shape, False

    def _merged(self, schema: Schema) -> Shape:
        """Types and choices add up over the branches. Of other keywords, the first wins."""
        found = islice(branches(schema, self._definitions), _MOST_BRANCHES)
        parts = [part for part in found if part.get("type") != "null"]
        flat = {keyword: value for part in reversed(parts) for keyword, value in part.items()}
        flat["type"] = [name for part in parts for name in types_of(part)]
        if "properties" in flat:
            whole = MergedObject(schema, self._definitions, _MOST_BRANCHES).schema
            flat["properties"] = whole["properties"]
            flat["required"] = whole["required"] if _SCALARS.isdisjoint(flat["type"]) else []
        flat["enum"] = [value for part in parts for value in allowed_values(part)]
        flat.pop("const", None)
        return _shape(flat, [*dict.fromkeys(filter(None, map(referred_name, parts)))])


def _shape(schema: Schema, names: Sequence[str] = ()) -> Shape:
    get = schema.get
    types = [name for name in types_of(schema) if name != "null"]
    properties, items = get("properties") or {}, get("items")
    kind = types[0] if types else "object" if properties else "array" if items else "any"
    return Shape(
        kind,
        kind == "any" or not _SCALARS.isdisjoint(types),
        get("description", ""),
        allowed_values(schema),
        get("pattern", ""),
        get("format", ""),
        bool(get("default")),
        names,
        properties,
        get("required", ()),
        items,
        get("additionalProperties") if isinstance(get("additionalProperties"), dict) else None,
        get("maximum", math.inf) - get("minimum", 0),
    )
