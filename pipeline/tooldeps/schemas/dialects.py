"""Rewriting any dialect of JSON Schema, and the usual slips in it, as draft 2020-12.

Code that reads the result can rely on each keyword's type: a subschema is a dict, `required` is
a list of names, a description is text, and every value can be written as JSON.
"""

import math
from collections.abc import Callable, Collection
from typing import Any

from tooldeps.catalog import Schema
from tooldeps.errors import BrokenToolError
from tooldeps.schemas.keywords import (
    MCP_HEADER,
    ONE_SCHEMA,
    SCHEMA_LISTS,
    SCHEMA_MAPS,
    SCHEMA_OR_FLAG,
)
from tooldeps.support.limits import MAX_NESTING, TOO_DEEP
from tooldeps.support.loose import as_flag, as_text, as_texts

Refer = Callable[[str], str]

_TYPES = {
    "string": ("string", "str", "text", "file", "date", "datetime", "uuid", "enum"),
    "integer": ("integer", "int", "long"),
    "number": ("number", "float", "double", "decimal"),
    "boolean": ("boolean", "bool"),
    "array": ("array", "list", "tuple"),
    "object": ("object", "dict", "map"),
    "null": ("null", "none"),
}
_TYPE_NAMED = {alias: name for name, aliases in _TYPES.items() for alias in aliases}
_TEXTS = frozenset({"description", "title", "format", "pattern"})
_FLAGS = frozenset({"readOnly", "writeOnly", "deprecated", "uniqueItems", "nullable"})
_BOUNDS = {"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"}
_NUMBERS = frozenset(
    {"multipleOf", *_BOUNDS, *_BOUNDS.values()}
    | {end + what for end in ("min", "max") for what in ("Length", "Items", "Properties")}
)
# Definitions are gathered by following references, and an identifier would rebase those.
_DROPPED = frozenset(
    {"$defs", "definitions", "$schema", "$id", "id", "$anchor", "$dynamicAnchor", "$dynamicRef"}
    | {"additionalItems", "xml", "externalDocs", "discriminator"}
)
_STRUCTURE = (ONE_SCHEMA | SCHEMA_LISTS | SCHEMA_MAPS | {"$ref", "contentSchema"}) - _DROPPED
_CHECKED = _TEXTS | _FLAGS | _NUMBERS | {"examples", "required", "enum", "type"}
_SCALARS: frozenset[type] = frozenset({str, int, bool, type(None)})
_ALREADY_CLEAN: dict[str, Collection[type]] = {
    **dict.fromkeys(_TEXTS, (str,)),
    **dict.fromkeys(_FLAGS | SCHEMA_OR_FLAG, (bool,)),
    **dict.fromkeys(_NUMBERS, (int,)),
    "default": _SCALARS,
}
_NEEDING_CONTEXT = frozenset({"nullable", "example", "dependencies", *_BOUNDS})


def clean_schema(raw: Any, refer: Refer, depth: int = 1) -> Schema:
    """Return a schema in the common dialect, each `$ref` replaced with what `refer` makes of it."""
    if not isinstance(raw, dict):
        return _from_shorthand(raw)
    _check_depth(depth)
    schema: Schema = {}
    for key, value in raw.items():
        # These branches spare a call for the commonest keywords.
        kind = type(value)
        if kind in _ALREADY_CLEAN.get(key, ()) or (
            key == "type" and kind is str and value in _TYPES
        ):
            schema[key] = value
        elif key == "properties" and kind is dict:
            schema[key] = {name: clean_schema(v, refer, depth + 2) for name, v in value.items()}
        elif key in ("examples", "enum") and _are_scalars(value):
            schema[key] = value.copy()
        else:
            _clean_keyword(schema, key, value, refer, depth + 1)
    if "properties" in schema:
        _lift_required(raw["properties"], schema)
    if not _NEEDING_CONTEXT.isdisjoint(raw):
        _modernise(raw, schema)
    return schema


def plain_value(value: Any, depth: int = 1) -> Any:
    """Return data, such as an example, within the nesting limit and free of NaN and infinity."""
    if isinstance(value, list | tuple):
        _check_depth(depth)
        return [item if type(item) is str else plain_value(item, depth + 1) for item in value]
    if isinstance(value, dict):
        _check_depth(depth)
        return {key: plain_value(item, depth + 1) for key, item in value.items()}
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _are_scalars(value: Any) -> bool:
    return type(value) is list and value != [] and _SCALARS.issuperset(map(type, value))


def _check_depth(depth: int) -> None:
    if depth > MAX_NESTING:
        raise BrokenToolError(f"a schema is {TOO_DEEP}")


def _from_shorthand(raw: Any) -> Schema:
    """`false` allows nothing, a type's name stands for that type, and the rest allows anything."""
    if raw is False:
        return {"not": {}}
    return {"type": name} if isinstance(raw, str) and (name := _clean_type(raw)) else {}


def _clean_keyword(schema: Schema, key: str, value: Any, refer: Refer, depth: int) -> None:
    if key in _STRUCTURE:
        cleaned = _clean_structure(key, value, refer, depth)
    elif key in _CHECKED:
        cleaned = _clean_assertion(key, value, depth)
    else:
        if key == MCP_HEADER or not (key in _DROPPED or key.startswith("x-")):
            schema[key] = plain_value(value, depth)
        return
    if cleaned is not None:
        schema[key] = cleaned


def _clean_structure(key: str, value: Any, refer: Refer, depth: int) -> Any:
    if key == "$ref":
        return refer(value) if isinstance(value, str) else None
    if key in SCHEMA_MAPS:
        if not isinstance(value, dict):
            return None
        return {name: clean_schema(each, refer, depth + 1) for name, each in value.items()}
    if key in SCHEMA_LISTS:
        branches = [value] if isinstance(value, dict) else value
        if not isinstance(branches, list):
            return None
        return [clean_schema(each, refer, depth + 1) for each in branches] or None
    if key == "items" and isinstance(value, list):
        # Authors mean a choice more often than a tuple, and a choice admits the tuple too.
        value = value[0] if len(value) == 1 else {"anyOf": value}
    if key in SCHEMA_OR_FLAG and not isinstance(value, dict):
        return as_flag(value)
    return None if value is None else clean_schema(value, refer, depth)


def _clean_assertion(key: str, value: Any, depth: int) -> Any:
    if key == "examples":
        if isinstance(value, dict):  # OpenAPI's named examples
            value = [e.get("value") if isinstance(e, dict) else e for e in value.values()]
        return plain_value(value if isinstance(value, list) else [value], depth)
    if key == "required":
        return list(as_texts(value)) if isinstance(value, list) else None
    if key == "enum":
        return plain_value(value, depth) if value and isinstance(value, list) else None
    if key == "type":
        return _clean_type(value)
    if key in _TEXTS:
        return as_text(value) or None
    return as_flag(value) if key in _FLAGS else _clean_number(value)


def _clean_type(value: Any) -> str | list[str] | None:
    if isinstance(value, str):
        return _TYPE_NAMED.get(value.lower())
    if not isinstance(value, list):
        return None
    names = [_TYPE_NAMED.get(("null" if each is None else as_text(each)).lower()) for each in value]
    return list(dict.fromkeys(filter(None, names))) if names and all(names) else None


def _clean_number(value: Any) -> int | float | None:
    if isinstance(value, str):
        try:
            value = int(value) if value.lstrip("-").isdigit() else float(value)
        except ValueError:
            return None
    return plain_value(value) if type(value) in (int, float) else None


def _lift_required(properties: dict[str, Any], schema: Schema) -> None:
    """Draft 3, and many hand-written schemas, put `required: true` on the property."""
    lifted = [
        name
        for name, each in properties.items()
        if type(each) is dict and "required" in each and as_flag(each["required"])
    ]
    if lifted:
        schema["required"] = list(dict.fromkeys([*schema.get("required", ()), *lifted]))


def _modernise(raw: dict[str, Any], schema: Schema) -> None:
    """Replace the keywords of draft 4 and OpenAPI 3.0 that later drafts spell differently."""
    if schema.pop("nullable", False):
        if "type" in schema:
            schema["type"] = list(as_texts([*as_texts(schema["type"]), "null"]))
        if "enum" in schema and None not in schema["enum"]:
            schema["enum"].append(None)
    if "example" in schema:
        schema.setdefault("examples", [schema.pop("example")])
    for exclusive, inclusive in _BOUNDS.items():
        if raw.get(exclusive) is True and inclusive in schema:
            schema[exclusive] = schema.pop(inclusive)
    if isinstance(dependencies := schema.pop("dependencies", None), dict):
        lists = {name: each for name, each in dependencies.items() if isinstance(each, list)}
        schema["dependentRequired"] = {name: list(as_texts(each)) for name, each in lists.items()}
