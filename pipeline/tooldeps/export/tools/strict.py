"""Schemas for OpenAI's strict mode, and the way back from a strict call to a real one.

Strict mode has no optional properties and no free-form values. An optional property becomes one
that may be null, and a free-form value becomes a string of JSON. Both are marked, so that
`restored` can undo them; `unmarked` gives the schema to send.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from tooldeps.catalog import Schema, with_definitions
from tooldeps.export.tools.provider_rules import (
    STRICT_FORMATS,
    STRICT_MAX_DEPTH,
    strict_size_faults,
)
from tooldeps.results.values import parsed
from tooldeps.schemas.keywords import (
    ALTERNATIVES,
    allowed_values,
    implied_types,
    pointer,
    types_of,
    with_note,
)
from tooldeps.schemas.merge import as_one_object, merged
from tooldeps.schemas.walk import branches, map_subschemas, walk

_OPTIONAL = "x-optional"
_JSON_TEXT = "x-json-text"
_KEPT = (
    *("description", "exclusiveMaximum", "exclusiveMinimum", "maxItems", "maximum"),
    *("minItems", "minimum", "multipleOf", "pattern"),
)
_DESCRIBED = ("default", "format", "maxLength", "minLength", "uniqueItems")
_ANNOTATIONS = frozenset({"default", "deprecated", "description", "examples", "readOnly", "title"})


def strict_schema(schema: Schema) -> Schema:
    """Convert a repaired input schema with a flat top level, within strict mode's limits."""
    result = _Converter(schema.get("$defs", {})).root(schema)
    if any(strict_size_faults(result)):
        result = _Converter(schema.get("$defs", {}), enums=False).root(schema)
    if not any(strict_size_faults(result)):
        return result
    definitions, properties = result.get("$defs", {}), result["properties"]
    sizes = {n: len(str(with_definitions(p, definitions))) for n, p in properties.items()}
    for name in sorted(sizes, key=lambda name: -sizes[name]):
        text = _json_text(properties[name])
        properties[name] = _optional(text) if _OPTIONAL in properties[name] else text
        result = with_definitions(result, definitions)
        if not any(strict_size_faults(result)):
            break
    return result


@dataclass(frozen=True, slots=True)
class _Converter:
    definitions: Mapping[str, Schema]
    enums: bool = True  # or else they move into descriptions

    def root(self, schema: Schema) -> Schema:
        converted = {name: self.value(inner, 0) for name, inner in self.definitions.items()}
        described = {"description": schema["description"]} if "description" in schema else {}
        return with_definitions(
            {"type": "object", **described, **self.members(schema, 1)}, converted
        )

    def value(self, schema: Schema, depth: int, steps: int = 0) -> Schema:
        """`depth` counts the objects and arrays around it, `steps` the alternatives."""
        if set(schema) - _ANNOTATIONS == {"$ref"}:
            reference = {"$ref": schema["$ref"]}
            described = self.constraints(schema)
            return {"anyOf": [reference], **described} if described else reference
        schema = merged(schema, self.definitions)
        if steps > STRICT_MAX_DEPTH:
            return _json_text(schema)
        options = [option for keyword in ALTERNATIVES for option in schema.get(keyword, ())]
        if options and "properties" in schema:
            schema = as_one_object(schema, self.definitions)
        elif any(map(_has_shape, options)):
            return self.choice(schema, options, depth, steps)
        return self.typed(schema, depth)

    def choice(self, schema: Schema, options: list[Any], depth: int, steps: int) -> Schema:
        shared = {key: schema[key] for key in ("type", "items") if key in schema}
        converted = [
            self.value(option if "$ref" in option else shared | option, depth, steps + 1)
            for option in options
        ]
        notes = self.constraints({key: schema[key] for key in _ANNOTATIONS & set(schema)})
        return {"anyOf": converted, **notes}

    def typed(self, schema: Schema, depth: int) -> Schema:
        types = implied_types(schema)
        nests = "object" in types or "array" in types
        if len(set(types) - {"null"}) > 1 and nests:
            options = [self.typed({**schema, "type": n, "description": ""}, depth) for n in types]
            return {"anyOf": options, "description": schema.get("description", "")}
        if not types or _is_free_form(schema, types) or (nests and depth >= STRICT_MAX_DEPTH):
            return _json_text(schema)
        result = {"type": types[0] if len(types) == 1 else types, **self.constraints(schema)}
        if "object" in types:
            result |= self.members(schema, depth + 1)
        if "array" in types:
            positions = schema.get("prefixItems")
            items = {"anyOf": positions} if positions else schema.get("items", {})
            result["items"] = self.value(items, depth + 1)
        return result

    def members(self, schema: Schema, depth: int) -> Schema:
        required = schema.get("required", ())
        declared = {name: {} for name in required} | schema.get("properties", {})
        properties = {
            name: self.value(declared[name], depth)
            for name in dict.fromkeys([*schema.get("properties", ()), *required])
            if declared[name] != {"not": {}}
        }
        return {
            "properties": {n: p if n in required else _optional(p) for n, p in properties.items()},
            "required": list(properties),
            "additionalProperties": False,
        }

    def constraints(self, schema: Schema) -> Schema:
        """Keep what strict mode enforces, and put the rest into words."""
        result = {keyword: schema[keyword] for keyword in _KEPT if schema.get(keyword, "") != ""}
        if schema.get("format") in STRICT_FORMATS:
            result["format"] = schema["format"]
        words = {k: schema[k] for k in _DESCRIBED if k not in result and schema.get(k) is not None}
        if values := allowed_values(schema):
            plain = self.enums and not any(isinstance(value, dict | list) for value in values)
            (result if plain else words)["enum"] = values
        notes = ", ".join(f"{k}: {json.dumps(v, ensure_ascii=False)}" for k, v in words.items())
        return with_note(result, f"({notes})") if notes else result


def _has_shape(schema: Schema) -> bool:
    return bool(implied_types(schema)) or any(
        key in schema for key in ("$ref", "allOf", *ALTERNATIVES)
    )


def _is_free_form(schema: Schema, types: list[str]) -> bool:
    if "object" not in types:
        return False
    others = schema.get("additionalProperties", True)
    if schema.get("patternProperties") or (isinstance(others, dict) and others):
        return True
    return not schema.get("properties") and others is not False


def _json_text(schema: Schema) -> Schema:
    what = "a JSON object" if "object" in types_of(schema) else "JSON"
    text = {"type": "string", "description": schema.get("description", ""), _JSON_TEXT: True}
    return with_note(text, f"Write this value as {what}, inside a string.")


def _optional(schema: Schema) -> Schema:
    null = {"type": "null"}
    if "type" not in schema:
        options = schema.get("anyOf", [schema])
        rest = {key: value for key, value in schema.items() if key != "$ref"}
        return {**rest, "anyOf": options if null in options else [*options, null], _OPTIONAL: True}
    result = {**schema, "type": list(dict.fromkeys([*types_of(schema), "null"])), _OPTIONAL: True}
    if "enum" in schema and None not in schema["enum"]:
        result["enum"] = [*schema["enum"], None]
    return result


def unmarked(schema: Schema) -> Schema:
    kept = {key: value for key, value in schema.items() if key not in (_OPTIONAL, _JSON_TEXT)}
    return map_subschemas(kept, unmarked)


def json_text_places(schema: Schema) -> list[str]:
    """JSON pointers to the parts of a marked schema that stand for a string of JSON."""
    return [pointer(path) for path, inner in walk(schema) if _JSON_TEXT in inner]


def restored(value: Any, schema: Schema, definitions: Mapping[str, Schema]) -> Any:
    """Drop the nulls that stand for "not given", and parse the strings that stand for JSON."""
    options = list(branches(schema, definitions))
    if isinstance(value, dict):
        shapes = (option["properties"] for option in options if "properties" in option)
        fields: Schema = min(shapes, key=lambda names: len(names.keys() ^ value.keys()), default={})
        return {
            name: restored(inner, fields.get(name, {}), definitions)
            for name, inner in value.items()
            if inner is not None or _OPTIONAL not in fields.get(name, {})
        }
    if isinstance(value, list):
        items = {"anyOf": [option["items"] for option in options if "items" in option]}
        return [restored(inner, items, definitions) for inner in value]
    if isinstance(value, str) and any(_JSON_TEXT in option for option in options):
        text_too = any(_JSON_TEXT not in o and "string" in types_of(o) for o in options)
        # Text that is not JSON passes through, for the tool to accept or refuse.
        with suppress(ValueError, RecursionError):
            return parsed(value) if text_too else json.loads(value)
    return value
