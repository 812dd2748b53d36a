"""Choosing the part of a graph to export."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from tooldeps.chains.demands import as_names
from tooldeps.chains.needs import prerequisites
from tooldeps.errors import TooldepsError, did_you_mean
from tooldeps.graph.model import Graph, Precondition, Requirement
from tooldeps.support.grouping import grouped


def with_prerequisites(graph: Graph, tools: Iterable[str], toolkits: Iterable[str]) -> list[str]:
    """The named tools, each after its recommended chain; or else every tool of the toolkits."""
    allowed = _in_toolkits(graph, toolkits)
    if not (named := _named(graph, tools, allowed)):
        return allowed
    return list(dict.fromkeys(tool for slug in named for tool in prerequisites(graph, slug)))


def neighbourhood(
    graph: Graph, tools: Iterable[str], toolkits: Iterable[str], depth: int
) -> list[str]:
    """The named tools with their producers and consumers, up to `depth` edges away."""
    if depth < 0:
        raise TooldepsError(f"The depth must be 0 or more, not {depth}.")
    allowed = _in_toolkits(graph, toolkits)
    if not (named := _named(graph, tools, allowed)):
        return allowed
    edges = [(link.producer, link.consumer) for link in graph.links]
    edges += [(order.before, order.after) for order in graph.orderings]
    near = _reached(named, edges, depth) | _reached(named, [(b, a) for a, b in edges], depth)
    return [slug for slug in allowed if slug in near]


def only(graph: Graph, slugs: Collection[str]) -> Graph:
    """The graph as it is for someone who has just these tools."""
    tools = [tool for slug, tool in graph.tools.items() if slug in slugs]
    links = (*graph.links, *graph.self_lookups)
    return Graph(
        (graph.nodes[slug] for slug in slugs),
        (link for link in links if link.producer in slugs and link.consumer in slugs),
        (_within(graph.preconditions[slug], slugs) for slug in slugs),
        (order for order in graph.orderings if order.before in slugs and order.after in slugs),
        load_tools=lambda: tools,
    )


def _within(precondition: Precondition, slugs: Collection[str]) -> Precondition:
    def narrowed(each: Requirement) -> Requirement:
        candidates = tuple(slug for slug in each.candidates if slug in slugs)
        near = tuple(miss for miss in each.near_misses if miss.tool in slugs)
        reason = each.reason
        if candidates[:1] != each.candidates[:1]:  # the reason names the first
            reason = f"{candidates[0] if candidates else 'No tool on offer'} yields it."
        return replace(each, candidates=candidates, near_misses=near, reason=reason)

    return replace(precondition, required=tuple(map(narrowed, precondition.required)))


def _reached(start: list[str], edges: list[tuple[str, str]], depth: int) -> set[str]:
    following = grouped(edges)
    reached, frontier = set(start), set(start)
    for _ in range(min(depth, len(edges))):
        frontier = {head for tail in frontier for head in following[tail]} - reached
        reached |= frontier
    return reached


def _in_toolkits(graph: Graph, toolkits: Iterable[str]) -> list[str]:
    wanted = set(as_names(toolkits))
    known = {node.toolkit for node in graph.nodes.values()}
    if unknown := wanted - known:
        name = min(unknown)
        raise TooldepsError(f"No toolkit is named {name!r}.{did_you_mean(name, known)}")
    return [slug for slug, node in graph.nodes.items() if not wanted or node.toolkit in wanted]


def _named(graph: Graph, tools: Iterable[str], allowed: list[str]) -> list[str]:
    named = [graph.names.require(name, typed=True) for name in as_names(tools)]
    if outside := set(named).difference(allowed):
        node = graph.nodes[min(outside)]
        raise TooldepsError(f"{node.slug} is in the toolkit {node.toolkit!r}, which was left out.")
    return named
