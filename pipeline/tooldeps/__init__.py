"""tooldeps: which tool must run before which.

These names and the adapters are the whole public Python surface. Each is imported on first use, so
that the command line starts quickly.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tooldeps.builder.explain import why as why
    from tooldeps.builder.explanation import Considered as Considered
    from tooldeps.builder.explanation import Explanation as Explanation
    from tooldeps.builder.explanation import InputReading as InputReading
    from tooldeps.builder.pipeline import build as build
    from tooldeps.catalog import Effect as Effect
    from tooldeps.catalog import ResponseLink as ResponseLink
    from tooldeps.catalog import Tool as Tool
    from tooldeps.chains.needs import ChainStep as ChainStep
    from tooldeps.chains.needs import Needs as Needs
    from tooldeps.chains.needs import UserValue as UserValue
    from tooldeps.chains.needs import needs as needs
    from tooldeps.clients.chat_model import ModelClient as ModelClient
    from tooldeps.errors import TooldepsError as TooldepsError
    from tooldeps.export.graphs import export_graph as export_graph
    from tooldeps.export.tools.annotated import ToolExport as ToolExport
    from tooldeps.export.tools.annotated import export_tools as export_tools
    from tooldeps.export.tools.functions import function_graph as function_graph
    from tooldeps.export.tools.functions import function_schemas as function_schemas
    from tooldeps.graph.model import Graph as Graph
    from tooldeps.graph.model import Input as Input
    from tooldeps.graph.model import InputGroup as InputGroup
    from tooldeps.graph.model import Link as Link
    from tooldeps.graph.model import NearMiss as NearMiss
    from tooldeps.graph.model import Node as Node
    from tooldeps.graph.model import Operation as Operation
    from tooldeps.graph.model import Ordering as Ordering
    from tooldeps.graph.model import Precondition as Precondition
    from tooldeps.graph.model import Reading as Reading
    from tooldeps.graph.model import Requirement as Requirement
    from tooldeps.graph.model import Support as Support
    from tooldeps.graph.read import load_graph as load_graph
    from tooldeps.guard.check import check as check
    from tooldeps.guard.guard import Guard as Guard
    from tooldeps.guard.verdict import Finding as Finding
    from tooldeps.guard.verdict import Sourced as Sourced
    from tooldeps.guard.verdict import Verdict as Verdict
    from tooldeps.invokers.composio import ComposioInvoker as ComposioInvoker
    from tooldeps.invokers.http.invoker import OpenApiInvoker as OpenApiInvoker
    from tooldeps.invokers.mcp import McpInvoker as McpInvoker
    from tooldeps.invokers.python import PythonInvoker as PythonInvoker
    from tooldeps.invokers.python import ToolError as ToolError
    from tooldeps.invokers.python import ask_person as ask_person
    from tooldeps.invokers.seam import Call as Call
    from tooldeps.invokers.seam import Outcome as Outcome
    from tooldeps.plans.bindings import FromStep as FromStep
    from tooldeps.plans.complete import complete_plan as complete_plan
    from tooldeps.plans.complete import plan_tool as plan_tool
    from tooldeps.plans.plan import Plan as Plan
    from tooldeps.plans.plan import Step as Step
    from tooldeps.plans.planner import plan_request as plan_request
    from tooldeps.retrieval.expand import expand as expand
    from tooldeps.retrieval.search import search as search
    from tooldeps.retrieval.selection import LeftOut as LeftOut
    from tooldeps.retrieval.selection import Selected as Selected
    from tooldeps.retrieval.selection import Selection as Selection
    from tooldeps.runs.journal.entries import Runs as Runs
    from tooldeps.runs.journal.events import BoundCall as BoundCall
    from tooldeps.runs.journal.events import Option as Option
    from tooldeps.runs.journal.events import Pick as Pick
    from tooldeps.runs.journal.events import Question as Question
    from tooldeps.runs.journal.events import Started as Started
    from tooldeps.runs.journal.state import CallState as CallState
    from tooldeps.runs.journal.state import Run as Run
    from tooldeps.runs.journal.state import StepState as StepState
    from tooldeps.runs.runner import Runner as Runner
    from tooldeps.storage.records import Tokens as Tokens

_NAMES = {
    "builder.explain": "why",
    "builder.explanation": "Considered Explanation InputReading",
    "builder.pipeline": "build",
    "catalog": "Effect ResponseLink Tool",
    "clients.chat_model": "ModelClient",
    "errors": "TooldepsError",
    "export.graphs": "export_graph",
    "export.tools.annotated": "ToolExport export_tools",
    "export.tools.functions": "function_graph function_schemas",
    "graph.model": "Graph Input InputGroup Link NearMiss Node Operation Ordering "
    "Precondition Reading Requirement Support",
    "graph.read": "load_graph",
    "invokers.composio": "ComposioInvoker",
    "invokers.http.invoker": "OpenApiInvoker",
    "invokers.mcp": "McpInvoker",
    "invokers.python": "PythonInvoker ToolError ask_person",
    "invokers.seam": "Call Outcome",
    "plans.bindings": "FromStep",
    "plans.complete": "complete_plan plan_tool",
    "plans.plan": "Plan Step",
    "plans.planner": "plan_request",
    "chains.needs": "ChainStep Needs UserValue needs",
    "guard.check": "check",
    "guard.guard": "Guard",
    "guard.verdict": "Finding Sourced Verdict",
    "retrieval.expand": "expand",
    "retrieval.search": "search",
    "retrieval.selection": "LeftOut Selected Selection",
    "runs.journal.entries": "Runs",
    "runs.journal.events": "BoundCall Option Pick Question Started",
    "runs.journal.state": "CallState Run StepState",
    "runs.runner": "Runner",
    "storage.records": "Tokens",
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names.split()}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    found = getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
    if hasattr(found, "model_rebuild"):
        found.model_rebuild()  # a record has no signature until its deferred schema is built
    return found


def __dir__() -> list[str]:
    return list(__all__)
