"""The tool objects of agent frameworks, read without importing any framework."""

from collections.abc import Mapping
from typing import Any, get_args, get_origin

from tooldeps.catalog import Schema
from tooldeps.schemas.keywords import types_of
from tooldeps.schemas.walk import branches

_PACKAGES = ("pydantic_ai", "langchain", "langgraph", "agents", "fastmcp", "mcp")
_CONTEXTS = {
    *("RunContext", "RunContextWrapper", "Context", "ToolRuntime", "RunnableConfig"),
    "InjectedToolArg",
}


def is_context(hint: Any) -> bool:
    """Whether a parameter of this type is filled by a framework, and so is no input."""
    kind = get_origin(hint) or hint
    marks = getattr(hint, "__metadata__", ())
    if _framework_classes(kind) & _CONTEXTS or any(
        _framework_classes(m) & _CONTEXTS for m in marks
    ):
        return True
    is_optional = type(None) in get_args(hint)
    return (is_optional or bool(marks)) and any(map(is_context, get_args(hint)[:2]))


def framework_records(item: Any) -> list[dict[str, Any]] | None:
    """A framework's tool, or set of tools, in MCP's shape. None for anything else."""
    classes = _framework_classes(type(item))
    if "FunctionToolset" in classes:
        return [_of_definition(tool.tool_def) for tool in item.tools.values()]
    if "ToolDefinition" in classes:
        return [_of_definition(item)]
    if "Tool" in classes and hasattr(item, "tool_def"):
        return [_of_definition(item.tool_def)]
    if "Tool" in classes and hasattr(item, "to_mcp_tool"):
        return [item.to_mcp_tool().model_dump(mode="json", by_alias=True, exclude_none=True)]
    if "BaseTool" in classes:
        schema = item.tool_call_schema
        schema = schema if isinstance(schema, Mapping) else schema.model_json_schema()
        # LangChain's MCP adapter keeps a server's annotations in `metadata`.
        hints = {k: v for k, v in (item.metadata or {}).items() if str(k).endswith("Hint")}
        return [_record(item, dict(schema), None, hints)]
    if "FunctionTool" in classes and hasattr(item, "params_json_schema"):
        schema = item.params_json_schema
        schema = _with_optionals(schema) if item.strict_json_schema else schema
        return [_record(item, schema, item.output_json_schema, {})]
    return None


def _framework_classes(kind: Any) -> set[str]:
    classes = (kind if isinstance(kind, type) else type(kind)).__mro__
    return {
        each.__name__
        for each in classes
        if each.__module__.partition(".")[0].removesuffix("_core") in _PACKAGES
    }


def _of_definition(definition: Any) -> dict[str, Any]:
    told = definition.annotations
    hints = {"readOnlyHint": told.read_only, "destructiveHint": told.destructive} if told else {}
    return _record(definition, definition.parameters_json_schema, definition.return_schema, hints)


def _record(tool: Any, inputs: Schema, output: Schema | None, hints: Schema) -> dict[str, Any]:
    record = {
        "name": tool.name,
        "description": tool.description,
        "inputSchema": inputs,
        "outputSchema": output,
        "annotations": {name: hint for name, hint in hints.items() if hint is not None},
    }
    return {key: value for key, value in record.items() if value or key == "inputSchema"}


def _with_optionals(schema: Schema) -> Schema:
    """A strict schema requires every input, and lets the optional ones be null."""
    fields = schema.get("properties", {})
    optional = {
        name
        for name, field in fields.items()
        if any("default" in each or "null" in types_of(each) for each in branches(field, {}))
    }
    return {**schema, "required": [n for n in schema.get("required", ()) if n not in optional]}
