"""tooldeps: which tool must run before which.

The names here are the whole public Python surface. Each is imported on first use, so that the
command line starts quickly.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tooldeps.errors import TooldepsError as TooldepsError
    from tooldeps.export.graphs import export_graph as export_graph
    from tooldeps.export.tools import export_tools as export_tools
    from tooldeps.graph.model import Graph as Graph
    from tooldeps.graph.pipeline import build as build
    from tooldeps.graph.read import load_graph as load_graph
    from tooldeps.llm import ModelClient as ModelClient
    from tooldeps.query.check import check as check
    from tooldeps.query.expand import expand as expand
    from tooldeps.query.needs import needs as needs
    from tooldeps.query.search import search as search
    from tooldeps.run.complete import complete_plan as complete_plan
    from tooldeps.run.complete import plan_tool as plan_tool
    from tooldeps.run.events import Outcome as Outcome
    from tooldeps.run.functions import function_graph as function_graph
    from tooldeps.run.functions import function_schemas as function_schemas
    from tooldeps.run.invokers import Call as Call
    from tooldeps.run.invokers.composio import ComposioInvoker as ComposioInvoker
    from tooldeps.run.invokers.mcp import McpInvoker as McpInvoker
    from tooldeps.run.invokers.python import PythonInvoker as PythonInvoker
    from tooldeps.run.invokers.python import ToolError as ToolError
    from tooldeps.run.invokers.python import ask_person as ask_person
    from tooldeps.run.journal import Runs as Runs
    from tooldeps.run.plan import Plan as Plan
    from tooldeps.run.planner import plan_request as plan_request
    from tooldeps.run.runner import Runner as Runner
    from tooldeps.run.state import Run as Run

_HOMES = {
    "Call": "run.invokers",
    "ComposioInvoker": "run.invokers.composio",
    "Graph": "graph.model",
    "McpInvoker": "run.invokers.mcp",
    "ModelClient": "llm",
    "Outcome": "run.events",
    "Plan": "run.plan",
    "PythonInvoker": "run.invokers.python",
    "Run": "run.state",
    "Runner": "run.runner",
    "Runs": "run.journal",
    "ToolError": "run.invokers.python",
    "TooldepsError": "errors",
    "ask_person": "run.invokers.python",
    "build": "graph.pipeline",
    "check": "query.check",
    "complete_plan": "run.complete",
    "expand": "query.expand",
    "export_graph": "export.graphs",
    "export_tools": "export.tools",
    "function_graph": "run.functions",
    "function_schemas": "run.functions",
    "load_graph": "graph.read",
    "needs": "query.needs",
    "plan_request": "run.planner",
    "plan_tool": "run.complete",
    "search": "query.search",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
