"""Tools that the caller holds in memory: records, documents, `Tool`s and functions."""

from collections.abc import Mapping
from dataclasses import is_dataclass, replace
from types import ModuleType
from typing import Any

from pydantic_core import to_jsonable_python

from tooldeps.catalog import Tool
from tooldeps.errors import TooldepsError
from tooldeps.schemas.normalise import checked_input_schema, normalise_schemas
from tooldeps.sources.frameworks import framework_records
from tooldeps.sources.lists.pages import ToolPages
from tooldeps.sources.lists.tool_lists import is_tool
from tooldeps.sources.reading import Claim, InMemory, Reading
from tooldeps.sources.saved.detect import not_a_catalog, read_values
from tooldeps.sources.table import format_of
from tooldeps.support.loose import as_dict

_TOOLKIT = "tools"


def read_memory(source: InMemory, claims: Claim) -> list[Reading]:
    """A spec is a toolkit, a `Tool` keeps its own, and all the rest share one."""
    origin = str(source)
    tools, functions, values = [], [], []
    for number, item in enumerate(source.items, start=1):
        if isinstance(item, Tool):
            tools.append(item)
        elif (described := framework_records(item)) is not None:
            values += [_as_json(each, f"{origin}: entry {number}") for each in described]
        elif _is_code(item):
            functions.append(item)
        else:
            values.append(_as_json(item, f"{origin}: entry {number}"))
    specs = [value for value in values if format_of(value) or claims(value)]
    records = [value for value in values if not (format_of(value) or claims(value))]
    if len(source.items) == len(records) == 1 and not _holds_tools(records[0]):
        raise not_a_catalog(records, origin)
    pages = ToolPages()
    pages.add_records(records)
    reading = pages.read(_TOOLKIT, origin)
    if functions:
        from tooldeps.sources.python.find import read_functions

        read_functions(functions, _TOOLKIT if records else "python", reading)
    for tool in tools:
        with reading.setting_aside(tool.slug):
            reading.tools.append(_normalised(tool))
    readings = read_values(specs, _TOOLKIT, origin, claims=claims) if specs else []
    return [*readings, reading] if len(specs) < len(source.items) else readings


def _holds_tools(value: Any) -> bool:
    return "name" in as_dict(value) or is_tool(value) or ToolPages().gather(value)


def _is_code(item: Any) -> bool:
    if isinstance(item, Mapping):
        return bool(item) and all(map(callable, item.values()))
    is_model = hasattr(type(item), "model_dump")
    return isinstance(item, ModuleType) or (callable(item) and not is_model)


def _as_json(item: Any, place: str) -> Any:
    """A copy in JSON's types, so that no reader can change the caller's object."""
    if not (isinstance(item, Mapping) or hasattr(item, "model_dump") or is_dataclass(item)):
        raise TooldepsError(
            f"{place} is of the type {type(item).__name__}. Expected a dict, a tooldeps.Tool, "
            "an SDK's tool, a function or a path"
        )
    try:
        return to_jsonable_python(item, by_alias=True, exclude_none=True, fallback=_plain_dict)
    except ValueError as error:
        raise TooldepsError(f"{place} is not JSON data: {error}") from None


def _plain_dict(value: Any) -> dict[Any, Any]:
    if not isinstance(value, Mapping):
        raise ValueError(f"it holds a value of the type {type(value).__name__}")
    return dict(value)


def _normalised(tool: Tool) -> Tool:
    """One from a graph is as `Tool` documents it; one written by hand may not be."""
    schema = checked_input_schema(tool.input_schema)
    if {"properties", "required"} <= schema.keys() and "$defs" not in schema and tool.definitions:
        return tool
    output = tool.output_schema and tool.standalone(tool.output_schema)
    inputs, output, definitions = normalise_schemas(tool.standalone(schema), output)
    return replace(tool, input_schema=inputs, output_schema=output, definitions=definitions)
