"""Bringing a tool's schemas into the form that `Tool` documents."""

from collections.abc import Mapping
from typing import Any

from tooldeps.catalog import Schema
from tooldeps.errors import BrokenToolError
from tooldeps.schemas.dialects import plain_value
from tooldeps.schemas.merge import MergedObject
from tooldeps.schemas.refs import Definitions, Document
from tooldeps.schemas.walk import branches, referred_name
from tooldeps.support.loose import kind_of

# An `allOf` part's title is not the tool's, and its `if` must not meet another part's `then`.
_FROM_PARTS = frozenset({"properties", "required", "type", "description", "dependentRequired"})


def normalise_schemas(
    input_schema: Any, output_schema: Any
) -> tuple[Schema, Schema | None, dict[str, Schema]]:
    """Return the input schema, the output schema and the definitions that they share.

    The arguments are left as they are. Raises `TooldepsError` past a limit.
    """
    inputs = Definitions(Document(input_schema))
    flat = flatten_object(inputs.clean(input_schema), inputs.schemas)
    if not isinstance(output_schema, dict) or not output_schema:
        return flat, None, inputs.schemas
    outputs = Definitions(Document(output_schema))
    output = outputs.clean(output_schema)
    if all(inputs.schemas.get(name, each) == each for name, each in outputs.schemas.items()):
        return flat, output, inputs.schemas | outputs.schemas
    # One name means two things, so the output's definitions give way.
    return flat, Definitions(outputs.document, inputs.schemas).clean(output_schema), inputs.schemas


def checked_input_schema(declared: Any) -> Schema:
    """Refuse a schema whose inputs cannot be known. Reading it as empty would hide them."""
    if declared is None or declared is True or declared == []:
        return {}
    if not isinstance(declared, dict):
        raise BrokenToolError(f"its input schema is {kind_of(declared)}, not an object")
    properties, required = declared.get("properties"), declared.get("required")
    if properties and not isinstance(properties, dict):
        raise BrokenToolError(f"its 'properties' is {kind_of(properties)}, not an object")
    if not properties and declared.get("type") in ("array", "string", "number", "integer"):
        raise BrokenToolError(f"its input schema has the type {declared['type']}, not object")
    if isinstance(required, str) and required in (properties or ()):
        return {**declared, "required": [required]}
    if required and not isinstance(required, list | bool):
        raise BrokenToolError(f"its 'required' is {kind_of(required)}, not a list")
    return declared


def as_written(declared: Schema, input_schema: Schema) -> Schema | None:
    """The catalog's own schema if normalising changed it, since that is what a provider sees."""
    if not declared or {"required": [], **declared} == input_schema:
        return None
    written: Schema = plain_value(declared)
    return written


def flatten_object(schema: Schema, definitions: Mapping[str, Schema]) -> Schema:
    """Spell out a clean schema's top-level properties, wherever `$ref` and `allOf` put them.

    The properties of a union's branches all become inputs, and the union itself stays, reduced
    to what each branch requires.
    """
    whole = MergedObject(schema, definitions)
    if whole.excess:
        raise BrokenToolError(whole.excess)
    chain = list(branches(schema, definitions, through=()))
    kept = _FROM_PARTS.union(*chain)
    flat: Schema = {"title": referred_name(chain[-2])} if chain[1:] else {}
    flat |= {key: value for key, value in whole.schema.items() if key in kept} | {"type": "object"}
    if "$ref" in schema and not chain[1:] and not flat["properties"]:
        flat["$ref"] = schema["$ref"]  # the only sign that there are inputs, though unknown ones
    for name in flat["required"]:
        flat["properties"].setdefault(name, {})
    for keyword, options, had_properties in whole.choices:
        group = [{"required": list(option)} for option in options]
        _add_group(flat, "anyOf" if had_properties else keyword, group)
    return flat


def _add_group(flat: Schema, keyword: str, group: list[Schema]) -> None:
    if flat.setdefault(keyword, group) != group and {keyword: group} not in flat.get("allOf", ()):
        flat["allOf"] = [*flat.get("allOf", ()), {keyword: group}]


def is_read_only(schema: Schema, definitions: Mapping[str, Schema]) -> bool:
    """Whether the server sets this property, by its own word or that of a schema it extends."""
    parts = branches(schema, definitions, through=("allOf",))
    return next((bool(part["readOnly"]) for part in parts if "readOnly" in part), False)
