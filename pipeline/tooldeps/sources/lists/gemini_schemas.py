"""Gemini's `Schema` message, as its API and its SDK's dumps write it, turned into JSON Schema."""

import re
from typing import Any

from tooldeps.errors import BrokenToolError
from tooldeps.support.limits import MAX_NESTING, TOO_DEEP
from tooldeps.support.loose import as_dict, as_text

_RENAMED = {"ref": "$ref", "defs": "$defs"}
_COUNT = re.compile(r"m(in|ax)(Items|Length|Properties)")
_NUMERIC = {"integer": int, "number": float}


def is_gemini_schema(value: Any) -> bool:
    """Its types are in capitals, and a Python dump names its fields in snake_case."""
    fields = as_dict(value)
    return as_text(fields.get("type")).isupper() or isinstance(fields.get("any_of"), list)


def from_gemini(message: Any, depth: int = 1) -> Any:
    if not isinstance(message, dict):
        return message
    if depth > MAX_NESTING:
        raise BrokenToolError(f"a schema is {TOO_DEEP}")
    schema = {}
    for field, value in message.items():
        key = _RENAMED.get(field) or re.sub(r"_([a-z])", lambda match: match[1].upper(), field)
        if value is not None and (key, value) != ("type", "TYPE_UNSPECIFIED"):
            schema[key] = _value(key, value, depth + 1)
    # An enum's values are always sent as text, and a number is expected back.
    number = _NUMERIC.get(as_text(schema.get("type")))
    if number and isinstance(schema.get("enum"), list):
        schema["enum"] = [_as_number(each, number) for each in schema["enum"]]
    return schema


def _value(key: str, value: Any, depth: int) -> Any:
    if key in ("properties", "$defs") and isinstance(value, dict):
        return {name: from_gemini(each, depth + 1) for name, each in value.items()}
    if key == "anyOf" and isinstance(value, list):
        return [from_gemini(each, depth + 1) for each in value]
    if key in ("items", "additionalProperties"):
        return from_gemini(value, depth)
    if key == "type" and isinstance(value, str):
        return value.lower()
    if key == "$ref" and isinstance(value, str):
        return value.replace("#/defs/", "#/$defs/")
    return _as_number(value, int) if _COUNT.fullmatch(key) else value


def _as_number(value: Any, number: type) -> Any:
    try:
        return number(value) if isinstance(value, str) else value
    except ValueError:
        return value
