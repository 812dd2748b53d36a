"""Turning a catalog's schema into valid, self-contained JSON Schema 2020-12."""

from collections.abc import Mapping
from typing import Any

from tooldeps.export.keywords import TYPES, VALID, is_schema, map_subschemas, types_of
from tooldeps.export.names import NameRule
from tooldeps.model import REF_PREFIX, Schema, Tool, referenced_names

_DEFINITION_NAME = NameRule("_.-", 128)
_TYPE_SPELLINGS = {
    **{name: name for name in TYPES},
    "bool": "boolean",
    "dict": "object",
    "file": "string",
    "float": "number",
    "int": "integer",
    "list": "array",
    "str": "string",
}


def repaired(tool: Tool, schema: Schema) -> Schema:
    """Respell what older drafts and OpenAPI say differently, and drop what cannot be valid."""
    definitions = tool.standalone(schema).get("$defs", {})
    names = _DEFINITION_NAME.assign(definitions)
    inner = {names[name]: _repaired(value, names) for name, value in definitions.items()}
    return with_definitions(_repaired(schema, names), inner)


def with_definitions(schema: Schema, definitions: Mapping[str, Schema]) -> Schema:
    """Attach just the definitions that a schema reaches."""
    bare = {keyword: value for keyword, value in schema.items() if keyword != "$defs"}
    reached: set[str] = set()
    pending = [bare]
    while pending:
        found = set(referenced_names(pending.pop())) & definitions.keys() - reached
        reached |= found
        pending.extend(definitions[name] for name in found)
    return bare | ({"$defs": {n: definitions[n] for n in sorted(reached)}} if reached else {})


def _repaired(schema: Schema | bool, names: Mapping[str, str]) -> Schema:
    if not isinstance(schema, dict):
        return {} if schema else {"not": {}}
    result = {
        keyword: value
        for keyword, value in _respelt(schema).items()
        if keyword in VALID and keyword != "$defs" and VALID[keyword](value)
    }
    if "$ref" in result and (name := result.pop("$ref").removeprefix(REF_PREFIX)) in names:
        result["$ref"] = REF_PREFIX + names[name]
    if "array" in types_of(result):
        result.setdefault("items", {})
    return map_subschemas(result, lambda inner: _repaired(inner, names))


def _respelt(original: Schema) -> Schema:
    schema = dict(original)
    if "type" in schema:
        schema["type"] = _type(schema)
    if isinstance(schema.get("items"), list):
        schema |= _tuple_items(schema.pop("items"))
    if isinstance(properties := schema.get("properties"), dict):
        schema["properties"] = {k: v if is_schema(v) else {} for k, v in properties.items()}
    if isinstance(required := schema.get("required"), list):
        schema["required"] = list(dict.fromkeys(n for n in required if isinstance(n, str)))
    for bound, exclusive in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
        if schema.get(exclusive) is True and bound in schema:
            schema[exclusive] = schema.pop(bound)
    if "example" in schema:
        schema.setdefault("examples", [schema["example"]])
    return schema


def _type(schema: Schema) -> str | list[str]:
    names = [_TYPE_SPELLINGS.get(str(name).lower()) for name in types_of(schema)]
    if None in names:  # such as "any"
        return []
    if names and schema.get("nullable") is True:
        names.append("null")
    distinct = list(dict.fromkeys(filter(None, names)))
    return distinct[0] if len(distinct) == 1 else distinct


def _tuple_items(items: list[Any]) -> Schema:
    """A list of one is nearly always a slip for "each item is this"."""
    return {"items": items[0]} if len(items) == 1 else {"prefixItems": items}
