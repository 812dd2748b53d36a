"""Fitting values to a tool's input schema."""

import json
from collections.abc import Iterator
from typing import Any

from tooldeps.catalog import Schema, Tool
from tooldeps.graph.model import Graph
from tooldeps.schemas.validator import fault_in
from tooldeps.schemas.walk import schema_at, stated_types
from tooldeps.sources.http_files import with_file_values

_BOOLEANS = {"true": True, "yes": True, "y": True, "false": False, "no": False, "n": False}
_TYPE_NAMES: dict[type, str] = {
    str: "string",
    int: "integer",
    float: "number",
    bool: "boolean",
    list: "array",
    dict: "object",
}


def tool_of(graph: Graph, slug: str) -> Tool:
    """A tool with its schemas, or, without `tools.json`, with what the graph's node knows."""
    node = graph.node(slug)
    if slug in graph.tools:
        return with_file_values(graph.tools[slug])
    schema = {
        "type": "object",
        "properties": {
            i.name: {"type": i.type} if i.type in _TYPE_NAMES.values() else {} for i in node.inputs
        },
        "required": [entry.name for entry in node.inputs if entry.required],
    }
    return Tool(slug, slug, node.toolkit, source="", input_schema=schema, title=node.name)


def fit(value: Any, schema: Schema) -> Any:
    """Return the value, or else a reading of it that fits: "7" as 7, 7 as "7", one as a list."""
    if _TYPE_NAMES.get(type(value)) in stated_types(schema) - {"array"}:
        return value
    return next((each for each in _readings(value, schema) if not fault_in(each, schema)), value)


def from_text(text: str, schema: Schema) -> Any:
    """Read what a person or a model typed. Where no type is stated, JSON is taken as JSON."""
    parsed = _parsed(text)
    wants_text = "string" in stated_types(schema) and not isinstance(parsed, list | dict)
    return parsed if not wants_text and not fault_in(parsed, schema) else fit(text, schema)


class TypedText(str):
    """An argument as typed on a command line, to be read by its input's schema."""


def typed(value: Any, tool: Tool, name: str) -> Any:
    schema = schema_at(tool, (name,))
    return from_text(str(value), schema) if isinstance(value, TypedText) else value


def _readings(value: Any, schema: Schema) -> Iterator[Any]:
    yield value
    if isinstance(value, str):
        yield _parsed(value)
        yield _BOOLEANS.get(value.strip().lower(), value)
    elif isinstance(value, int | float) and not isinstance(value, bool):
        yield str(value)
    if "array" in stated_types(schema):
        items = value if isinstance(value, list) else [value]
        yield items
        yield [_parsed(item) if isinstance(item, str) else str(item) for item in items]


def _parsed(text: str) -> Any:
    try:
        return json.loads(text, parse_constant=int)  # NaN is a word, not a number
    except (ValueError, RecursionError):
        return text
