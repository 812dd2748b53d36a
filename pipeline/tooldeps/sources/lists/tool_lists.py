"""Reading lists of tools: Composio's, MCP's, OpenAI's, Anthropic's and plain function lists."""

import json
from collections.abc import Iterable
from typing import Any

from tooldeps.catalog import Schema, Tool
from tooldeps.errors import BrokenToolError
from tooldeps.schemas.normalise import as_written, checked_input_schema, normalise_schemas
from tooldeps.sources.lists.composio_records import infer_toolkits, is_composio, read_composio_tool
from tooldeps.sources.lists.gemini_schemas import from_gemini, is_gemini_schema
from tooldeps.sources.reading import Reading
from tooldeps.support.loose import as_dict, as_flag, as_list, as_text, as_texts, first_of, kind_of

_INPUT_KEYS = (
    "inputSchema",
    "input_schema",
    "parametersJsonSchema",
    "parameters_json_schema",
    "parameters",
)
_PLACED_INPUT_KEYS = ("path_parameters", "query_parameters", "body_parameters", "arguments")
_OUTPUT_KEYS = (
    "outputSchema",
    "output_schema",
    "responseJsonSchema",
    "response_json_schema",
    "response",
    "returns",
)
# Not `arguments`, which a recorded call has as well.
_SCHEMA_KEYS = frozenset({*_INPUT_KEYS, "query_parameters", "output_parameters", "outputSchema"})
_GEMINI_KEYS = ("parameters", "response")
_WRAPPERS = ("function", "custom", "toolSpec")
_SCHEMA_MARKS = frozenset(
    {"$ref", "$schema", "$defs", "allOf", "anyOf", "oneOf", "additionalProperties"}
)
_FIELD_SYNONYMS = {"allowed_values": "enum", "default_value": "default", "example_value": "example"}


def is_tool(record: Any) -> bool:
    """Whether a value is plainly a tool, and not just something with a name."""
    if not isinstance(record, dict):
        return False
    if is_composio(record) or (record.get("type") == "function" and "function" in record):
        return True
    record = _unwrap(record)
    return "name" in record and (
        record.get("type") == "function" or not _SCHEMA_KEYS.isdisjoint(record)
    )


def read_tools(records: Iterable[Any], toolkit: str, reading: Reading) -> None:
    """Add each record to the reading, as a tool or as one set aside."""
    records = list(records)
    inferred = infer_toolkits(records)
    for position, record in enumerate(records, start=1):
        fields = _unwrap(as_dict(record))
        name = as_text(first_of(fields, "slug", "name") or fields.get("type"))
        with reading.setting_aside(name or f"entry {position}"):
            if not isinstance(record, dict):
                raise BrokenToolError(f"it is {kind_of(record)}, not an object")
            if is_composio(record):
                tool = read_composio_tool(record, inferred)
                reading.stated_toolkits.add(tool.toolkit)
            else:
                tool = _read_tool(fields, toolkit)
            if "$ref" in tool.input_schema:
                reading.warn(f"the inputs of {name} are unknown: their $ref leads nowhere")
            reading.tools.append(tool)


def _unwrap(record: dict[str, Any]) -> dict[str, Any]:
    for key in _WRAPPERS:
        if isinstance(record.get(key), dict) and "name" not in record:
            return as_dict(record[key])
    return record


def _read_tool(record: dict[str, Any], toolkit: str) -> Tool:
    name = record.get("name")
    if name is None and isinstance(record.get("type"), str) and record["type"] != "function":
        raise BrokenToolError("it is one of the provider's own tools, which have no schema")
    if not isinstance(name, str) or not name.strip():
        raise BrokenToolError("it has no name")
    record = {
        key: from_gemini(value) if key in _GEMINI_KEYS and is_gemini_schema(value) else value
        for key, value in record.items()
    }
    declared, is_schema = _inputs(record)
    input_schema, output_schema, definitions = normalise_schemas(declared, _outputs(record))
    hints = as_dict(record.get("annotations"))
    read_only = as_flag(first_of(hints, "readOnlyHint", "read_only_hint"))
    destructive = as_flag(first_of(hints, "destructiveHint", "destructive_hint"))
    return Tool(
        slug=name,
        local_name=name,
        toolkit=toolkit,
        source=_source(record),
        title=as_text(record.get("title") or hints.get("title")),
        description=as_text(record.get("description")),
        input_schema=input_schema,
        output_schema=output_schema,
        definitions=definitions,
        tags=as_texts(record.get("tags")),
        deprecated=bool(as_flag(record.get("deprecated"))),
        read_only=read_only,
        # MCP gives this hint no meaning on a read-only tool, and some SDKs default it to true.
        destructive=None if read_only else destructive,
        written_schema=as_written(declared, input_schema) if is_schema else None,
    )


def _source(record: dict[str, Any]) -> str:
    # The MCP SDK's own dumps are in snake_case, like Anthropic's, but have annotations.
    if "inputSchema" in record or "annotations" in record:
        return "mcp"
    return "anthropic" if "input_schema" in record else "openai"


def _inputs(record: dict[str, Any]) -> tuple[Schema, bool]:
    """The inputs as a schema, and whether the record wrote them as one or as plain fields."""
    declared = first_of(record, *_INPUT_KEYS)
    if declared is None:
        fields: dict[str, Any] = {}
        for key in _PLACED_INPUT_KEYS:
            fields |= _field_schemas(record.get(key))
        return {"properties": fields}, False
    if isinstance(declared, dict) and declared.keys() == {"json"} and "inputSchema" in record:
        declared = declared["json"]  # Amazon Bedrock's wrapper
    if isinstance(declared, str):
        declared = _parse_embedded(declared)
    if isinstance(declared, list) or ("parameters" in record and _is_field_map(declared)):
        return {"properties": _field_schemas(declared)}, False
    return checked_input_schema(declared), True


def _parse_embedded(text: str) -> Any:
    """Databases and spreadsheets export a schema as JSON text."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _outputs(record: dict[str, Any]) -> Any:
    declared = record.get("output_parameters")
    if isinstance(declared, list) or _is_field_map(declared):
        return {"type": "object", "properties": _field_schemas(declared)} if declared else None
    return declared or first_of(record, *_OUTPUT_KEYS)


def _is_field_map(value: Any) -> bool:
    """Tell `{"city": {...}}` from a schema, though a field may be called `type` or `title`."""
    if not isinstance(value, dict) or "properties" in value:
        return False
    if isinstance(value.get("type"), str | list) or not _SCHEMA_MARKS.isdisjoint(value):
        return False
    return any(isinstance(field, dict) for field in value.values())


def _field_schemas(fields: Any) -> dict[str, Any]:
    """Read fields given as `{name: field}` or `[{"name": name, ...}]`."""
    named = dict(as_dict(fields))
    for field in as_list(fields):
        if not (name := as_text(as_dict(field).get("name"))):
            raise BrokenToolError("one of its parameters has no name")
        named[name] = {key: value for key, value in field.items() if key != "name"}
    return {
        name: {_FIELD_SYNONYMS.get(key, key): value for key, value in field.items()}
        if isinstance(field, dict)
        else field
        for name, field in named.items()
    }
