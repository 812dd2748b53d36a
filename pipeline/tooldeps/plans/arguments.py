"""Fitting values to a tool's input schema."""

import json
from collections.abc import Iterator
from typing import Any

from tooldeps.catalog import REF_PREFIX, Schema, Tool
from tooldeps.graph.model import Graph
from tooldeps.schemas.paths import Location, spell
from tooldeps.schemas.validate import schema_faults
from tooldeps.support.records import brief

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
        return graph.tools[slug]
    schema = {
        "type": "object",
        "properties": {
            i.name: {"type": i.type} if i.type in _TYPE_NAMES.values() else {} for i in node.inputs
        },
        "required": [entry.name for entry in node.inputs if entry.required],
    }
    return Tool(slug, slug, node.toolkit, source="", input_schema=schema, title=node.name)


def branches(schema: Any, definitions: Any) -> Iterator[Schema]:
    """A schema, and those that it refers to or combines."""
    pending, seen = [schema], set()
    while pending:
        current = pending.pop()
        if isinstance(current, dict) and id(current) not in seen:
            seen.add(id(current))
            yield current
            pending.append(definitions.get(str(current.get("$ref")).removeprefix(REF_PREFIX)))
            for keyword in ("anyOf", "oneOf", "allOf"):
                if isinstance(current.get(keyword), list):
                    pending.extend(current[keyword])


def schema_at(tool: Tool, at: Location) -> Schema:
    """The standalone schema of one place in a tool's arguments; `{}` where it does not say."""
    schema = tool.input_schema
    for key in at:
        children = [
            branch.get("items") if isinstance(key, int) else _properties(branch).get(key)
            for branch in branches(schema, tool.definitions)
        ]
        found = [child for child in children if isinstance(child, dict)]
        schema = found[0] if len(found) == 1 else {"anyOf": found} if found else {}
    return tool.standalone(schema)


def _properties(schema: Schema) -> Schema:
    properties = schema.get("properties")
    return properties if isinstance(properties, dict) else {}


def types_of(schema: Schema) -> set[str]:
    """The types that a standalone schema names, besides null."""
    stated = [branch.get("type", []) for branch in branches(schema, schema.get("$defs", {}))]
    names = (name for each in stated for name in (each if isinstance(each, list) else [each]))
    return set(map(str, names)) - {"null"}


def fault_in(value: Any, schema: Schema) -> str | None:
    """Why a value does not fit a standalone schema. A broken schema blocks nothing."""
    inline = {keyword: each for keyword, each in schema.items() if keyword != "$defs"}
    holder = Tool("", "", "", "", {"properties": {"": inline}}, definitions=schema.get("$defs", {}))
    for at, fault in schema_faults(holder, {"": value}) or ():
        return f"{spell(at[1:]) or brief(value, 60)} {fault}".removesuffix(".")
    return None


def fit(value: Any, schema: Schema) -> Any:
    """Return the value, or else a reading of it that fits: "7" as 7, 7 as "7", one as a list."""
    if _TYPE_NAMES.get(type(value)) in types_of(schema) - {"array"}:
        return value
    return next((each for each in _readings(value, schema) if not fault_in(each, schema)), value)


def from_text(text: str, schema: Schema) -> Any:
    """Read what a person or a model typed. Where no type is stated, JSON is taken as JSON."""
    parsed = _parsed(text)
    wants_text = "string" in types_of(schema) and not isinstance(parsed, list | dict)
    return parsed if not wants_text and not fault_in(parsed, schema) else fit(text, schema)


def _readings(value: Any, schema: Schema) -> Iterator[Any]:
    yield value
    if isinstance(value, str):
        yield _parsed(value)
        yield _BOOLEANS.get(value.strip().lower(), value)
    elif isinstance(value, int | float) and not isinstance(value, bool):
        yield str(value)
    if "array" in types_of(schema):
        items = value if isinstance(value, list) else [value]
        yield items
        yield [_parsed(item) if isinstance(item, str) else str(item) for item in items]


def _parsed(text: str) -> Any:
    try:
        return json.loads(text, parse_constant=int)  # NaN is a word, not a number
    except (ValueError, RecursionError):
        return text
