"""Bringing a tool's schemas into the form that `Tool` documents."""

from collections.abc import Mapping
from typing import Any

from tooldeps.catalog import REF_PREFIX, Schema
from tooldeps.errors import BrokenToolError
from tooldeps.schemas.dialects import plain_value
from tooldeps.schemas.refs import Definitions, Document
from tooldeps.support.limits import MAX_MERGED_SCHEMAS, MAX_REF_CHAIN
from tooldeps.support.loose import kind_of

_UNIONS = ("anyOf", "oneOf")
_COMPOSING = frozenset({"$ref", "allOf", *_UNIONS})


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
    flat = _Flattener(definitions).flatten(schema, ())
    flat["type"] = "object"
    target = schema.get("$ref", "").removeprefix(REF_PREFIX)
    if target and target not in definitions and not flat["properties"]:
        flat["$ref"] = schema["$ref"]  # the only sign that there are inputs, though unknown ones
    for name in flat["required"]:
        flat["properties"].setdefault(name, {})
    return flat


def is_read_only(schema: Schema, definitions: Mapping[str, Schema]) -> bool:
    """Whether the server sets this property, by its own word or that of a schema it extends."""
    pending = [schema]
    for _ in range(MAX_REF_CHAIN):
        if not pending:
            break
        current = pending.pop()
        if "readOnly" in current:
            return bool(current["readOnly"])
        if "$ref" in current:
            pending.append(definitions.get(current["$ref"].removeprefix(REF_PREFIX), {}))
        pending.extend(current.get("allOf", ()))
    return False


class _Flattener:
    def __init__(self, definitions: Mapping[str, Schema]) -> None:
        self._definitions = definitions
        self._merged = 0

    def flatten(self, schema: Schema, trail: tuple[str, ...]) -> Schema:
        """`trail` has one entry for each level of composition above, named if it is a `$ref`."""
        self._check_limits(trail)
        flat = {key: value for key, value in schema.items() if key not in _COMPOSING}
        flat["properties"] = dict(schema.get("properties", ()))
        flat["required"] = list(schema.get("required", ()))
        name = schema.get("$ref", "").removeprefix(REF_PREFIX)
        if name in self._definitions and name not in trail:
            target = self.flatten(self._definitions[name], (*trail, name))
            _extend(flat, target)
            flat = {"title": name, **target, **flat}
        for branch in schema.get("allOf", ()):
            _extend(flat, self.flatten(branch, (*trail, "")))
        for keyword in _UNIONS:
            if keyword in schema:
                branches = [each for each in schema[keyword] if each.get("type") != "null"]
                _unite(flat, keyword, [self.flatten(each, (*trail, "")) for each in branches])
        return flat

    def _check_limits(self, trail: tuple[str, ...]) -> None:
        self._merged += 1
        if len(trail) > MAX_REF_CHAIN:
            raise BrokenToolError(f"its inputs lie behind more than {MAX_REF_CHAIN} $refs")
        if self._merged > MAX_MERGED_SCHEMAS:
            raise BrokenToolError(
                f"its $refs expand past the limit of {MAX_MERGED_SCHEMAS:,} schemas"
            )


def _extend(flat: Schema, part: Schema) -> None:
    """Add a schema that must hold as well."""
    for name, schema in part["properties"].items():
        known = flat["properties"].get(name)
        flat["properties"][name] = {**schema, **known} if known else schema
    flat["required"] = list(dict.fromkeys(flat["required"] + part["required"]))
    for key in ("type", "description", "dependentRequired"):
        if key in part:
            flat.setdefault(key, part[key])
    for keyword in _UNIONS:
        if keyword in part:
            _add_group(flat, keyword, part[keyword])
    for group in part.get("allOf", ()):
        _add_group(flat, *next(iter(group.items())))


def _unite(flat: Schema, keyword: str, branches: list[Schema]) -> None:
    """Add schemas of which one must hold."""
    if not branches:
        return
    offered: dict[str, list[Schema]] = {}
    for branch in branches:
        for name, schema in branch["properties"].items():
            offered.setdefault(name, []).append(schema)
    for name, schemas in offered.items():
        if name not in flat["properties"]:
            flat["properties"][name] = _either(schemas)
    common = [n for n in branches[0]["required"] if all(n in b["required"] for b in branches)]
    flat["required"] = list(dict.fromkeys(flat["required"] + common))
    options = [tuple(n for n in b["required"] if n not in flat["required"]) for b in branches]
    if all(options):
        for name in (name for option in options for name in option):
            flat["properties"].setdefault(name, {})
        # Branches that differed in their properties may no longer exclude each other.
        group = [{"required": list(option)} for option in dict.fromkeys(options)]
        _add_group(flat, "anyOf" if offered else keyword, group)


def _either(schemas: list[Schema]) -> Schema:
    """One schema for a property that several branches declare."""
    first = schemas[0]
    if all(schema == first for schema in schemas):
        return first
    shared: Schema = {key: first[key] for key in ("description", "title") if key in first}
    if "type" in first and all(schema.get("type") == first["type"] for schema in schemas):
        shared["type"] = first["type"]
    return {**shared, "anyOf": list({repr(schema): schema for schema in schemas}.values())}


def _add_group(flat: Schema, keyword: str, group: list[Schema]) -> None:
    if flat.setdefault(keyword, group) != group and {keyword: group} not in flat.get("allOf", ()):
        flat["allOf"] = [*flat.get("allOf", ()), {keyword: group}]
