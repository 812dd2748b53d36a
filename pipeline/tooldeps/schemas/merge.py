"""Saying without allOf, anyOf and oneOf what a schema says with them, as nearly as possible."""

from collections.abc import Mapping
from typing import Any

from tooldeps.catalog import REF_PREFIX, Schema
from tooldeps.schemas.keywords import with_note
from tooldeps.schemas.repair import with_definitions

ALTERNATIVES = ("anyOf", "oneOf")


def merged(schema: Schema, definitions: Mapping[str, Schema]) -> Schema:
    """Fold a schema's `$ref` and `allOf` parts into it. Its own keywords win."""
    result: Schema = {}
    seen: set[str] = set()
    pending = [schema]
    while pending:
        result = _combined(result, part := pending.pop())
        pending.extend(reversed(part.get("allOf", ())))
        if "$ref" in part and part["$ref"] not in seen:
            seen.add(part["$ref"])
            pending.append(definitions[part["$ref"].removeprefix(REF_PREFIX)])
    return {keyword: v for keyword, v in result.items() if keyword not in ("allOf", "$ref")}


def _combined(first: Schema, second: Schema) -> Schema:
    result = first | {keyword: v for keyword, v in second.items() if keyword not in first}
    if "properties" in first and "properties" in second:
        result["properties"] = properties = dict(first["properties"])
        for name, other in second["properties"].items():
            own = properties.setdefault(name, other)
            if "$ref" not in own:
                properties[name] = _combined(own, other)
    if "required" in first and "required" in second:
        result["required"] = list(dict.fromkeys(first["required"] + second["required"]))
    return result


def as_one_object(schema: Schema, definitions: Mapping[str, Schema]) -> Schema:
    """Give an object the properties of all its alternatives, and describe the choice."""
    result = merged(schema, definitions)
    for keyword in ALTERNATIVES:
        options = [merged(option, definitions) for option in result.pop(keyword, ())]
        own = result.get("properties", {})
        result["properties"] = own | {
            name: _any_of([o["properties"][name] for o in options if name in _properties(o)])
            for option in options
            for name in _properties(option)
            if name not in own
        }
        groups = [option.get("required", ()) for option in options]
        if len(groups) > 1 and all(groups):
            choices = "; ".join(dict.fromkeys(" and ".join(group) for group in groups))
            amount = "exactly" if keyword == "oneOf" else "at least"
            result = with_note(result, f"Give {amount} one of: {choices}.")
    return result


def _properties(schema: Schema) -> Mapping[str, Any]:
    properties: Mapping[str, Any] = schema.get("properties", {})
    return properties


def _any_of(options: list[Any]) -> Any:
    distinct = [option for n, option in enumerate(options) if option not in options[:n]]
    return distinct[0] if len(distinct) == 1 else {"anyOf": distinct}


def flat_root(schema: Schema, refused: tuple[str, ...]) -> Schema:
    """Return a tool's input schema as an object with none of the refused keywords on top."""
    definitions = schema.get("$defs", {})
    if any(keyword in schema for keyword in refused):
        schema = as_one_object(schema, definitions)
    kept = {keyword: value for keyword, value in schema.items() if keyword not in refused}
    return with_definitions(kept | {"type": "object"}, definitions)
