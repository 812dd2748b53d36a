"""Tools in the shape that each provider's API takes."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tooldeps.catalog import Schema, Tool, with_definitions
from tooldeps.errors import TooldepsError, require_one_of
from tooldeps.export.tools.provider_rules import PROVIDERS, Provider
from tooldeps.export.tools.refusals import misplaced_headers, without_patterns
from tooldeps.export.tools.strict import json_text_places, restored, strict_schema, unmarked
from tooldeps.schemas.keywords import MCP_HEADER, with_note
from tooldeps.schemas.merge import flat_root, merged
from tooldeps.schemas.repair import repaired

TOOL_FORMATS = ("openai", "openai-strict", "anthropic", "mcp")


@dataclass(frozen=True, slots=True)
class ExportedTool:
    slug: str
    definition: dict[str, Any]  # what the provider is sent
    inputs: Mapping[str, str]  # exported name -> the catalog's, where they differ
    strict: Schema | None  # the marked schema, in strict mode

    @property
    def json_text(self) -> list[str]:
        return json_text_places(self.strict) if self.strict else []

    def restore(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        if self.strict:
            arguments = restored(dict(arguments), self.strict, self.strict.get("$defs", {}))
        return {self.inputs.get(name, name): value for name, value in arguments.items()}


def provider_for(format: str) -> Provider:
    require_one_of(TOOL_FORMATS, format, "format")
    return PROVIDERS[format]


def provider_schemas(tools: Sequence[Tool], format: str) -> list[dict[str, Any]]:
    """Convert plain tools. With no map back, an input that would change form is an error."""
    names = provider_for(format).tool_name.assign(tool.slug for tool in tools)
    exported = [export_tool(tool, names[tool.slug], format) for tool in tools]
    for each in exported:
        if each.inputs:
            raise TooldepsError(
                f"{each.slug}: {PROVIDERS[format].title} does not accept the parameter name "
                f"{min(each.inputs.values())!r}. Rename it."
            )
        if each.json_text:
            raise TooldepsError(
                f"{each.slug}: strict mode cannot express the parameter {_free_form(each)!r}: "
                "it holds an object with free keys, or a value of any type. "
                "Give it fixed fields, or use the openai format."
            )
    return [each.definition for each in exported]


def _free_form(tool: ExportedTool) -> str:
    schema = tool.strict or {}
    return next(
        str(name)
        for name, inner in schema["properties"].items()
        if json_text_places(with_definitions(inner, schema.get("$defs", {})))
    )


def export_tool(
    tool: Tool, name: str, format: str, notes: Mapping[str, str] | None = None
) -> ExportedTool:
    """Convert one tool. `notes` holds a sentence to add to the description of some inputs."""
    provider = provider_for(format)
    schema = _accepted_inputs(tool, provider)
    inputs = schema.get("properties", {})
    names = provider.input_name.assign(inputs) if provider.input_name else {n: n for n in inputs}
    schema["properties"] = {
        names[input]: with_note(inner, notes[input]) if notes and input in notes else inner
        for input, inner in inputs.items()
    }
    schema["required"] = [names.get(input, input) for input in schema.get("required", ())]
    strict = strict_schema(schema) if provider.strict else None
    definition = _definition(tool, name, format, unmarked(strict) if strict else schema)
    renamed = {new: old for old, new in names.items() if new != old}
    # Defaults and enums would otherwise be shared with the graph, which callers must not change.
    return ExportedTool(tool.slug, copy.deepcopy(definition), renamed, strict)


def _accepted_inputs(tool: Tool, provider: Provider) -> Schema:
    extensions = [MCP_HEADER] if provider.takes_headers else []
    schema = flat_root(repaired(tool, tool.input_schema, extensions), provider.refused_at_root)
    for _, inner in list(misplaced_headers(schema)) if provider.takes_headers else ():
        inner.pop(MCP_HEADER, None)
    return without_patterns(schema, provider.pattern_fault) if provider.pattern_faults else schema


def _definition(tool: Tool, name: str, format: str, schema: Schema) -> dict[str, Any]:
    head = {"name": name, "description": tool.description or tool.title}
    if format == "anthropic":
        return {**head, "input_schema": schema}
    if format == "mcp":
        return {**head, "inputSchema": schema, **_mcp_fields(tool)}
    strict = {"strict": True} if PROVIDERS[format].strict else {}
    return {"type": "function", "function": {**head, "parameters": schema, **strict}}


def _mcp_fields(tool: Tool) -> dict[str, Any]:
    hints = {"readOnlyHint": tool.read_only, "destructiveHint": tool.destructive}
    fields = {
        "title": tool.title,
        "outputSchema": _mcp_output(tool),
        "annotations": {hint: value for hint, value in hints.items() if value is not None},
    }
    return {key: value for key, value in fields.items() if value}


def _mcp_output(tool: Tool) -> Schema | None:
    """Before 2026-07-28 MCP allowed only an object, so only a server's own schema may be other.

    The SDK wraps whatever else a Python function returns.
    """
    output = repaired(tool, tool.output_schema or {})
    definitions = output.pop("$defs", {})
    if (whole := merged(output, definitions)).get("type") == "object":
        return with_definitions(whole, definitions)
    if output and tool.source == "python":
        wrapped = {"type": "object", "properties": {"result": output}, "required": ["result"]}
        return with_definitions(wrapped, definitions)
    return with_definitions(output, definitions) if output and tool.source == "mcp" else None
