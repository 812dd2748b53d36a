"""Indexes that are built once for each loaded graph."""

import threading
from collections.abc import Callable
from functools import wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

from tooldeps.graph.model import Graph

T = TypeVar("T")
K = TypeVar("K")


def per_graph(compute: Callable[[Graph], T]) -> Callable[[Graph], T]:
    """Keep a result for as long as its graph lives. The result must not refer to the graph."""
    results: WeakKeyDictionary[Graph, T] = WeakKeyDictionary()
    lock = threading.RLock()

    @wraps(compute)
    def remembered(graph: Graph) -> T:
        if graph not in results:
            with lock:  # threads that ask together share one result
                if graph not in results:
                    results[graph] = compute(graph)
        return results[graph]

    return remembered


def per_tool(compute: Callable[[Graph, K], T]) -> Callable[[Graph, K], T]:
    """The same, for each tool or job of a graph, worked out when it is first asked for."""
    results_of: Callable[[Graph], dict[K, T]] = per_graph(lambda _: {})

    @wraps(compute)
    def remembered(graph: Graph, slug: K) -> T:
        results = results_of(graph)
        if slug not in results:
            results[slug] = compute(graph, slug)
        return results[slug]

    return remembered
