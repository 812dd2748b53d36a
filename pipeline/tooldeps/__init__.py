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
    from tooldeps.query.check import check as check
    from tooldeps.query.expand import expand as expand
    from tooldeps.query.needs import needs as needs
    from tooldeps.query.search import search as search

_HOMES = {
    "Graph": "graph.model",
    "TooldepsError": "errors",
    "build": "graph.pipeline",
    "check": "query.check",
    "expand": "query.expand",
    "export_graph": "export.graphs",
    "export_tools": "export.tools",
    "load_graph": "graph.read",
    "needs": "query.needs",
    "search": "query.search",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
