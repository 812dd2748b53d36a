"""Finding the read that takes an id in the same way as a write does."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from tooldeps.catalog import Effect, Tool
from tooldeps.chains.demands import is_bare_key
from tooldeps.graph.model import Graph, Node
from tooldeps.graph.names import name_words
from tooldeps.invokers.seam import Call
from tooldeps.language.lexicon import KEYS, word_set
from tooldeps.plans.arguments import fit, tool_of
from tooldeps.plans.places import missing_in
from tooldeps.schemas.walk import schema_at

_PLACEHOLDER = re.compile(r"\{\+?([^{}+]+)\+?\}")
# With these and the entity's name alone, a tool gives the record itself and no list within it.
_ONE_RECORD = KEYS | word_set("""
    get read fetch retrieve show describe view load inspect lookup look up find
    detail info information by a an one single the
""")


@dataclass(frozen=True, slots=True)
class Reader:
    tool: Tool
    input: str  # the one that takes the id
    scope: Mapping[str, str]  # its other inputs, and the write's names for them
    fixed: Mapping[str, Any]

    def call(self, arguments: Mapping[str, Any], value: Any) -> Call:
        given = {own: arguments[other] for own, other in self.scope.items() if other in arguments}
        given[self.input] = value
        fitted = {name: fit(each, schema_at(self.tool, (name,))) for name, each in given.items()}
        return Call(self.tool, {**fitted, **self.fixed})


def reader_for(
    graph: Graph, write: Tool, name: str, entity: str, arguments: Mapping[str, Any]
) -> Reader | None:
    """`name` is the write's input. The read needs nothing that the write's `arguments` lack."""
    toolkit = graph.node(write.slug).toolkit
    nodes = [node for node in graph.nodes.values() if node.toolkit == toolkit]
    is_in_path = name in _PLACEHOLDER.findall(write.path)
    readers = (
        _by_path(graph, nodes, write, name)
        if is_in_path
        else _by_name(graph, nodes, write, name, entity)
    )
    for reader in readers:
        call = reader.call(arguments, "")
        if graph.node(reader.tool.slug).reads(call.arguments) and not missing_in(
            reader.tool, call.arguments
        ):
            return reader
    return None


def _by_path(graph: Graph, nodes: list[Node], write: Tool, name: str) -> Iterator[Reader]:
    """The GET of the write's own path, up to the id."""
    segments = write.path.split("/")
    end = next(n for n, each in enumerate(segments, 1) if name in _PLACEHOLDER.findall(each))
    path = re.sub(r"(?<=\}):\w+$", "", "/".join(segments[:end]))
    for node in nodes:
        if _PLACEHOLDER.sub("*", node.operation).rstrip("/") == "GET " + _PLACEHOLDER.sub(
            "*", path
        ):
            tool = tool_of(graph, node.slug)
            own = _PLACEHOLDER.findall(node.operation)
            names = dict(zip(own, _PLACEHOLDER.findall(path), strict=True))
            taker = next(key for key, other in names.items() if other == name)
            yield Reader(tool, taker, {key: key for key in tool.required} | names, {})


def _by_name(
    graph: Graph, nodes: list[Node], write: Tool, name: str, entity: str
) -> Iterator[Reader]:
    wanted = name_words(name)
    nouns = {*(name_words(entity) if entity else ()), *wanted} - KEYS
    nouns = nouns or set(name_words(write.local_name)[1:])
    for node in nodes:
        context = {*name_words(node.toolkit), *name_words(node.service), *_ONE_RECORD}
        for fixed in _reading_selectors(node):
            words = set(name_words(" ".join([node.local_name, *map(str, fixed.values())])))
            if not (words & nouns and words <= nouns | context):
                continue
            tool = tool_of(graph, node.slug)
            for taker in tool.inputs:
                if _is_same_input(name_words(taker), wanted, nouns):
                    # Content, such as a new name, must not be sent as if it were a filter.
                    shared = [k for k in tool.inputs if k in tool.required or k in write.required]
                    yield Reader(tool, taker, {key: key for key in shared}, fixed)


def _reading_selectors(node: Node) -> list[dict[str, Any]]:
    if not node.operations:
        return [{}] if node.read_only else []
    return [
        {name: values[0] for name, values in each.when.items()}
        for each in node.operations
        if each.effect is Effect.READ
        and all(values and not isinstance(values, Mapping) for values in each.when.values())
    ]


def _is_same_input(one: tuple[str, ...], other: tuple[str, ...], nouns: set[str]) -> bool:
    """`id` is `issue_id` to a tool about issues. It is never `issue_number`."""
    is_bare = is_bare_key(one) or is_bare_key(other)
    return one == other or (is_bare and one[-1] == other[-1] and {*one[:-1], *other[:-1]} <= nouns)
