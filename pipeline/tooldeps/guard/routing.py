"""Calls that only carry another: `execute(name="delete_order", arguments={...})`."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from tooldeps.graph.model import Graph
from tooldeps.graph.names import name_words
from tooldeps.language.lexicon import word_set
from tooldeps.results.values import parsed
from tooldeps.schemas.paths import Location

_CARRIERS = word_set("argument arg parameter param input payload json variable kwarg")
_NAMERS = word_set("name slug tool action operation function method id")


class RoutedCall(NamedTuple):
    tool: str
    arguments: Mapping[str, Any]
    at: Location  # of its arguments, in those of the router


def _carries_arguments(name: str) -> bool:
    return not _CARRIERS.isdisjoint(name_words(name))


def routed_calls(graph: Graph, arguments: Any, at: Location = ()) -> Iterator[RoutedCall]:
    """The calls of the graph's tools that these arguments hold, singly or in a list."""
    if not isinstance(arguments, Mapping):
        return
    fields = {str(name): value for name, value in arguments.items()}
    carried = [(name, parsed(value)) for name, value in fields.items() if _carries_arguments(name)]
    carried = [(name, value) for name, value in carried if isinstance(value, Mapping)]
    for name, value in fields.items():
        if len(carried) == 1 and isinstance(value, str) and name_words(name)[-1] in _NAMERS:
            if slug := graph.names.find(value):
                yield RoutedCall(slug, carried[0][1], (*at, carried[0][0]))
                return
        elif isinstance(value, list) and not at:
            for number, item in enumerate(value):
                yield from routed_calls(graph, item, (name, number))
