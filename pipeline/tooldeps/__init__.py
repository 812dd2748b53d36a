"""tooldeps: which tool must run before which.

The names here are the whole public Python surface. Each is imported on first use, so that the
command line starts quickly.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tooldeps.builder.pipeline import build as build
    from tooldeps.clients.chat_model import ModelClient as ModelClient
    from tooldeps.errors import TooldepsError as TooldepsError
    from tooldeps.export.graphs import export_graph as export_graph
    from tooldeps.export.tools.annotated import export_tools as export_tools
    from tooldeps.export.tools.functions import function_graph as function_graph
    from tooldeps.export.tools.functions import function_schemas as function_schemas
    from tooldeps.graph.model import Graph as Graph
    from tooldeps.graph.read import load_graph as load_graph
    from tooldeps.invokers.composio import ComposioInvoker as ComposioInvoker
    from tooldeps.invokers.mcp import McpInvoker as McpInvoker
    from tooldeps.invokers.python import PythonInvoker as PythonInvoker
    from tooldeps.invokers.python import ToolError as ToolError
    from tooldeps.invokers.python import ask_person as ask_person
    from tooldeps.invokers.seam import Call as Call
    from tooldeps.invokers.seam import Outcome as Outcome
    from tooldeps.plans.complete import complete_plan as complete_plan
    from tooldeps.plans.complete import plan_tool as plan_tool
    from tooldeps.plans.plan import Plan as Plan
    from tooldeps.plans.planner import plan_request as plan_request
    from tooldeps.query.chains.needs import needs as needs
    from tooldeps.query.guard.check import check as check
    from tooldeps.query.retrieval.expand import expand as expand
    from tooldeps.query.retrieval.search import search as search
    from tooldeps.runs.journal.entries import Runs as Runs
    from tooldeps.runs.journal.state import Run as Run
    from tooldeps.runs.runner import Runner as Runner

_HOMES = {
    "Call": "invokers.seam",
    "ComposioInvoker": "invokers.composio",
    "Graph": "graph.model",
    "McpInvoker": "invokers.mcp",
    "ModelClient": "clients.chat_model",
    "Outcome": "invokers.seam",
    "Plan": "plans.plan",
    "PythonInvoker": "invokers.python",
    "Run": "runs.journal.state",
    "Runner": "runs.runner",
    "Runs": "runs.journal.entries",
    "ToolError": "invokers.python",
    "TooldepsError": "errors",
    "ask_person": "invokers.python",
    "build": "builder.pipeline",
    "check": "query.guard.check",
    "complete_plan": "plans.complete",
    "expand": "query.retrieval.expand",
    "export_graph": "export.graphs",
    "export_tools": "export.tools.annotated",
    "function_graph": "export.tools.functions",
    "function_schemas": "export.tools.functions",
    "load_graph": "graph.read",
    "needs": "query.chains.needs",
    "plan_request": "plans.planner",
    "plan_tool": "plans.complete",
    "search": "query.retrieval.search",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
