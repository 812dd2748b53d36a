"""Checking arguments against a schema."""

from collections.abc import Mapping
from typing import Any

from tooldeps.catalog import Schema, Tool
from tooldeps.schemas.keywords import JSON_TYPES, VALID, types_of
from tooldeps.schemas.paths import Location, spell
from tooldeps.support.quoting import brief

_ANNOTATIONS = frozenset({"$defs", "default", "description", "examples", "format", "title"})
_MOST_MEMBERS = 100


def schema_faults(tool: Tool, arguments: Mapping[str, Any]) -> list[tuple[Location, str]] | None:
    return _faults(tool.standalone(tool.input_schema), arguments)


def fault_in(value: Any, schema: Schema) -> str | None:
    """Why a value does not fit a standalone schema. A broken schema blocks nothing."""
    for at, fault in _faults(schema, value) or ():
        return f"{spell(at) or brief(value, 60)} {fault}".removesuffix(".")
    return None


def _faults(schema: Schema, value: Any) -> list[tuple[Location, str]] | None:
    if _plainly_fits(value, schema):
        return []
    from tooldeps.schemas.validator import faults

    return faults(schema, value)


def _plainly_fits(value: Any, schema: Any, depth: int = 2) -> bool:
    """Most calls are small and right, and importing jsonschema is a fifth of `tooldeps check`.

    False says nothing: whatever is not plain goes to the validator.
    """
    if type(schema) is not dict or depth < 0:
        return False
    if isinstance(value, dict | list) and len(value) > _MOST_MEMBERS:
        return False
    return all(
        keyword in _ANNOTATIONS or keyword.startswith("x-") or _meets(value, schema, keyword, depth)
        for keyword in schema
    )


def _meets(value: Any, schema: Schema, keyword: str, depth: int) -> bool:
    held = schema[keyword]
    if keyword not in VALID or not VALID[keyword](held):
        return False
    match keyword, value:
        case "type", _:
            kind = JSON_TYPES.get(type(value))
            return kind in types_of(schema) or (kind == "integer" and "number" in types_of(schema))
        case "enum", str():
            return value in held
        case "required", dict():
            return all(name in value for name in held)
        case "properties", dict():
            return all(_plainly_fits(value[n], held.get(n), depth - 1) for n in value)
        case "additionalProperties", dict():
            return "properties" in schema  # which lets no other name through
        case "items", list():
            return all(_plainly_fits(member, held, depth - 1) for member in value)
        case "minimum", int():
            return bool(value >= held)
        case "maximum", int():
            return bool(value <= held)
    return False
