"""JSON Schema 2020-12's keywords, and what each may hold."""

import math
from collections.abc import Callable, Iterable
from typing import Any

from tooldeps.catalog import Schema

TYPES = ("array", "boolean", "integer", "null", "number", "object", "string")

MCP_HEADER = "x-mcp-header"  # the one extension that a protocol defines
OFFERS = "x-offers"  # in an outline, values that need no source, such as `me` or a default
TAKES = "x-takes"  # in an outline, what will do in place of a known id
ALTERNATIVES = ("anyOf", "oneOf")
COMBINATORS = ("allOf", *ALTERNATIVES)
SCHEMA_OR_FLAG = frozenset({"additionalProperties", "unevaluatedItems", "unevaluatedProperties"})
ONE_SCHEMA = SCHEMA_OR_FLAG | {"contains", "else", "if", "items", "not", "propertyNames", "then"}
SCHEMA_LISTS = frozenset({*COMBINATORS, "prefixItems"})
SCHEMA_MAPS = frozenset(
    {"$defs", "definitions", "dependentSchemas", "patternProperties", "properties"}
)
JSON_TYPES = {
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
    if isinstance(value, list):
        return bool(value) and _is_names(value) and all(name in TYPES for name in value)
    return value in TYPES


def _each(keywords: Iterable[str], test: Callable[[Any], bool]) -> dict[str, Any]:
    return dict.fromkeys(keywords, test)


# Keyword -> whether a value is one that it may hold.
VALID: dict[str, Callable[[Any], bool]] = {
    **_each(ONE_SCHEMA, is_schema),
    **_each(SCHEMA_LISTS, lambda v: isinstance(v, list) and bool(v) and all(map(is_schema, v))),
    **_each(SCHEMA_MAPS, lambda v: isinstance(v, dict) and all(map(is_schema, v.values()))),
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
        return list(dict.fromkeys(JSON_TYPES.get(type(value), "string") for value in values))
    if "properties" in schema:
        return ["object"]
    return ["array"] if "items" in schema or "prefixItems" in schema else []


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
