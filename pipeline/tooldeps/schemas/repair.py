"""Making one of a tool's schemas valid and self-contained."""

from collections.abc import Collection, Mapping

from tooldeps.catalog import REF_PREFIX, Schema, Tool, with_definitions
from tooldeps.schemas.keywords import VALID, types_of
from tooldeps.schemas.safe_names import NameRule
from tooldeps.schemas.walk import map_subschemas

_DEFINITION_NAME = NameRule("_.-", 128)


def repaired(tool: Tool, schema: Schema, extensions: Collection[str] = ()) -> Schema:
    """Attach its definitions, and drop vendor keywords and references that lead nowhere."""
    definitions = tool.standalone(schema).get("$defs", {})
    names = _DEFINITION_NAME.assign(definitions)
    inner = {names[name]: _repaired(value, names) for name, value in definitions.items()}
    return with_definitions(_repaired(schema, names, extensions), inner)


def _repaired(schema: Schema, names: Mapping[str, str], extensions: Collection[str] = ()) -> Schema:
    result = {
        keyword: value
        for keyword, value in schema.items()
        if (keyword in VALID and keyword != "$defs" and VALID[keyword](value))
        or keyword in extensions
    }
    if "$ref" in result and (name := result.pop("$ref").removeprefix(REF_PREFIX)) in names:
        result["$ref"] = REF_PREFIX + names[name]
    if "array" in types_of(result):
        result.setdefault("items", {})
    return map_subschemas(result, lambda inner: _repaired(inner, names, extensions))
