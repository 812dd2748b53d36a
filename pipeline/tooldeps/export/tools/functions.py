"""Python functions as provider schemas, and as a graph."""

import json
from typing import Any, Literal, overload

from tooldeps.export.tools.providers import provider_schemas
from tooldeps.graph.model import Graph
from tooldeps.sources.python.find import find_functions, function_tool


@overload
def function_schemas(
    *targets: Any, format: str = ..., as_json: Literal[False] = ...
) -> list[dict[str, Any]]: ...


@overload
def function_schemas(*targets: Any, format: str = ..., as_json: Literal[True]) -> str: ...


def function_schemas(
    *targets: Any, format: str = "openai", as_json: bool = False
) -> list[dict[str, Any]] | str:
    """Convert functions, methods, classes, objects and modules to tool schemas.

    `format` is openai, openai-strict, anthropic or mcp.
    """
    tools = [function_tool(*named) for named in find_functions(*targets).items()]
    schemas = provider_schemas(tools, format)
    return json.dumps(schemas, indent=2) if as_json else schemas


def function_graph(*targets: Any) -> Graph:
    """Build the graph of functions that are already imported, as one toolkit."""
    from tooldeps.builder.pipeline import build

    functions = find_functions(*targets)
    return build(functions, bundled_rules=False, strict=True) if functions else Graph(())
