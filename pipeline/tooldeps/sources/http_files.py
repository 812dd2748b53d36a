"""Which inputs of an HTTP operation are files, and how a call gives one."""

import re
from dataclasses import replace

from tooldeps.catalog import Schema, Tool
from tooldeps.schemas.walk import schemas_at, stated_types

FILE_FIELDS = ("base64", "contentType", "filename")

_FILE = {
    "type": "object",
    "properties": {name: {"type": "string"} for name in FILE_FIELDS},
    "required": ["base64"],
    "additionalProperties": False,
}
_WRITTEN_OUT = re.compile(r"^text/|json|[/+]xml\b|yaml|urlencoded|^multipart/|^\*|^$")


def takes_file(tool: Tool, name: str) -> bool:
    """By its schema, or as OpenAPI 3.1 also has it, by its media type alone."""
    kind, place = str(tool.call.get("contentType", "")).lower(), tool.call["locations"].get(name)
    style = tool.call.get("styles", {}).get("body", {}).get(name, {})
    if place != "wholeBody":
        if place != "body" or not kind.startswith("multipart/"):
            return False
        kind = style.get("contentType", "")
    schemas = schemas_at(tool, (name, 0))
    if any(each.get("format") == "binary" or "contentMediaType" in each for each in schemas):
        return True
    is_record = any("properties" in each or each.get("type") == "object" for each in schemas)
    return style.get("style") == "file" or not (is_record or _WRITTEN_OUT.search(kind))


def with_file_values(tool: Tool) -> Tool:
    """A spec calls a file a string, which cannot hold every file. A call may give an object."""
    names = tool.inputs if "contentType" in tool.call else ()
    widened = {n: _or_file(tool, tool.inputs[n]) for n in names if takes_file(tool, n)}
    if not widened:
        return tool
    schema = tool.input_schema | {"properties": {**tool.inputs, **widened}}
    return replace(tool, input_schema=schema, written_schema=None)


def _or_file(tool: Tool, schema: Schema) -> Schema:
    is_list = "array" in stated_types(tool.standalone(schema))
    file = {"type": "array", "items": {"anyOf": [{"type": "string"}, _FILE]}} if is_list else _FILE
    said = {key: schema[key] for key in ("description",) if key in schema}
    return {**said, "anyOf": [{k: v for k, v in schema.items() if k not in said}, file]}
