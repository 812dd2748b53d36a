"""Indexes that are built once for each loaded graph."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

from tooldeps.graph.model import Graph

T = TypeVar("T")


def per_graph(compute: Callable[[Graph], T]) -> Callable[[Graph], T]:
    """Keep a result for as long as its graph lives. The result must not refer to the graph."""
    results: WeakKeyDictionary[Graph, T] = WeakKeyDictionary()

    @wraps(compute)
    def remembered(graph: Graph) -> T:
        if graph not in results:
            results[graph] = compute(graph)
        return results[graph]

    return remembered


def per_tool(compute: Callable[[Graph, str], T]) -> Callable[[Graph, str], T]:
    """The same, for each tool of a graph, worked out when it is first asked for."""
    results_of: Callable[[Graph], dict[str, T]] = per_graph(lambda _: {})

    @wraps(compute)
    def remembered(graph: Graph, slug: str) -> T:
        results = results_of(graph)
        if slug not in results:
            results[slug] = compute(graph, slug)
        return results[slug]

    return remembered
