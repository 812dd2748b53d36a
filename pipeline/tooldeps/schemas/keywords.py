"""JSON Schema 2020-12's keywords: what each may hold, and how to walk through them."""

import math
from collections.abc import Callable, Iterator
from typing import Any

from tooldeps.catalog import Schema

TYPES = ("array", "boolean", "integer", "null", "number", "object", "string")

_ONE = (
    "additionalProperties",
    "contains",
    "else",
    "if",
    "items",
    "not",
    "propertyNames",
    "then",
    "unevaluatedItems",
    "unevaluatedProperties",
)
_LIST = ("allOf", "anyOf", "oneOf", "prefixItems")
_MAP = ("$defs", "definitions", "dependentSchemas", "patternProperties", "properties")
_JSON_TYPES = {
    bool: "boolean",
    dict: "object",
    float: "number",
    int: "integer",
    list: "array",
    str: "string",
    type(None): "null",
}
_COUNTS = ("Contains", "Items", "Length", "Properties")


def is_schema(value: Any) -> bool:
    return isinstance(value, dict | bool)


def is_number(value: Any) -> bool:
    return type(value) is int or (type(value) is float and math.isfinite(value))


def _is_names(value: Any) -> bool:
    return (
        isinstance(value, list)
        and all(isinstance(name, str) for name in value)
        and len(set(value)) == len(value)
    )


def _is_type(value: Any) -> bool:
    names = value if isinstance(value, list) else [value]
    return bool(names) and _is_names(names) and all(name in TYPES for name in names)


def _each(keywords: tuple[str, ...], test: Callable[[Any], bool]) -> dict[str, Any]:
    return dict.fromkeys(keywords, test)


# Keyword -> whether a value is one that it may hold.
VALID: dict[str, Callable[[Any], bool]] = {
    **_each(_ONE, is_schema),
    **_each(_LIST, lambda v: isinstance(v, list) and bool(v) and all(map(is_schema, v))),
    **_each(_MAP, lambda v: isinstance(v, dict) and all(map(is_schema, v.values()))),
    **_each(
        tuple(bound + what for bound in ("min", "max") for what in _COUNTS),
        lambda v: is_number(v) and v >= 0 and v == int(v),
    ),
    **_each(("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"), is_number),
    **_each(
        (
            "$ref",
            "title",
            "description",
            "format",
            "pattern",
            "contentEncoding",
            "contentMediaType",
        ),
        lambda v: isinstance(v, str),
    ),
    **_each(("deprecated", "readOnly", "uniqueItems", "writeOnly"), lambda v: isinstance(v, bool)),
    **_each(("enum", "examples"), lambda v: isinstance(v, list)),
    **_each(("const", "default"), lambda v: not isinstance(v, float) or is_number(v)),
    "dependentRequired": lambda v: isinstance(v, dict) and all(map(_is_names, v.values())),
    "multipleOf": lambda v: is_number(v) and v > 0,
    "required": _is_names,
    "type": _is_type,
}


def types_of(schema: Schema) -> list[Any]:
    declared = schema.get("type", [])
    return declared if isinstance(declared, list) else [declared]


def allowed_values(schema: Schema) -> list[Any]:
    return [schema["const"]] if "const" in schema else list(schema.get("enum", ()))


def implied_types(schema: Schema) -> list[str]:
    """The declared types, or else those that the other keywords imply."""
    if declared := types_of(schema):
        return declared
    if values := allowed_values(schema):
        return list(dict.fromkeys(_JSON_TYPES.get(type(value), "string") for value in values))
    if "properties" in schema:
        return ["object"]
    return ["array"] if "items" in schema or "prefixItems" in schema else []


def subschemas(schema: Schema) -> Iterator[tuple[tuple[str, ...], Schema]]:
    """Yield each schema directly inside this one, with the keys that lead to it."""
    for keyword, value in schema.items():
        if keyword in _ONE and isinstance(value, dict):
            yield (keyword,), value
        elif keyword in _LIST and isinstance(value, list):
            yield from (((keyword, str(n)), v) for n, v in enumerate(value) if isinstance(v, dict))
        elif keyword in _MAP and isinstance(value, dict):
            yield from (((keyword, name), v) for name, v in value.items() if isinstance(v, dict))


def walk(schema: Schema) -> Iterator[tuple[tuple[str, ...], Schema]]:
    """Yield this schema and all those inside it. References are not followed."""
    pending: list[tuple[tuple[str, ...], Schema]] = [((), schema)]
    while pending:
        path, current = pending.pop()
        yield path, current
        pending.extend(reversed([(path + keys, inner) for keys, inner in subschemas(current)]))


def map_subschemas(schema: Schema, change: Callable[[Schema], Schema]) -> Schema:
    """Return a copy of a valid schema with each schema directly inside it changed."""

    def changed(value: Any) -> Any:
        return change(value) if isinstance(value, dict) else value

    result = dict(schema)
    for keyword, value in schema.items():
        if keyword in _ONE:
            result[keyword] = changed(value)
        elif keyword in _LIST:
            result[keyword] = [changed(inner) for inner in value]
        elif keyword in _MAP:
            result[keyword] = {name: changed(inner) for name, inner in value.items()}
    return result


def pointer(path: tuple[str, ...]) -> str:
    return "".join("/" + key.replace("~", "~0").replace("/", "~1") for key in path)


def with_note(schema: Schema, note: str) -> Schema:
    """Return a copy whose description ends with one more sentence."""
    return {**schema, "description": joined_sentences(schema.get("description", ""), note)}


def joined_sentences(text: str, note: str) -> str:
    text = text.rstrip()
    if not (text and note):
        return text or note
    return f"{text}{'.' if text[-1].isalnum() else ''} {note}"
