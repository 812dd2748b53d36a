"""The graph as GraphML, DOT or Mermaid. An edge points from producer to consumer."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from tooldeps.errors import require_one_of
from tooldeps.export.subgraph import neighbourhood
from tooldeps.graph.model import Graph, Link, Node, tier_of
from tooldeps.graph.selectors import spell_arguments, spell_selector
from tooldeps.support.grouping import grouped
from tooldeps.support.quoting import dot_label, mermaid_label, visible


@dataclass(frozen=True, slots=True)
class _Edge:
    producer: str
    consumer: str
    inputs: tuple[str, ...]  # none where the edge only orders two tools
    confidence: float
    match_type: str
    reason: str
    links: Sequence[Link] = ()

    @property
    def label(self) -> list[str]:
        if not any(link.with_arguments or link.when for link in self.links):
            return [", ".join(self.inputs) or "runs before"]
        return list(dict.fromkeys(map(_link_label, self.links)))

    @property
    def doubtful(self) -> bool:
        return tier_of(self.confidence) == "low"


def export_graph(
    graph: Graph,
    format: str,
    *,
    tools: Iterable[str] = (),
    toolkits: Iterable[str] = (),
    depth: int = 1,
) -> str:
    """Return the text of a `graphml`, `dot` or `mermaid` file.

    `tools` narrows it to those tools and what lies within `depth` edges upstream or downstream;
    `toolkits` narrows it to those toolkits.
    """
    require_one_of(GRAPH_FORMATS, format, "format")
    nodes = [graph.nodes[slug] for slug in neighbourhood(graph, tools, toolkits, depth)]
    kept = {node.slug for node in nodes}
    edges = [edge for edge in _edges(graph) if edge.producer in kept and edge.consumer in kept]
    return "".join(f"{line}\n" for line in _WRITERS[format](nodes, edges))


def _edges(graph: Graph) -> list[_Edge]:
    pairs = grouped(((k.producer, k.consumer), k) for k in (*graph.links, *graph.self_lookups))
    edges = {
        (o.before, o.after): _Edge(o.before, o.after, (), o.confidence, "targeted", o.reason)
        for o in graph.orderings
    }
    for pair, links in pairs.items():
        best = max(links, key=lambda link: link.confidence)
        inputs = tuple(dict.fromkeys(link.input for link in links))
        edges[pair] = _Edge(*pair, inputs, best.confidence, best.match_type, best.reason, links)
    return [edges[pair] for pair in sorted(edges)]


def _link_label(link: Link) -> str:
    given = f" with {spell_arguments(link.with_arguments)}" if link.with_arguments else ""
    return link.input + given + (f" for {spell_selector(link.when)}" if link.when else "")


def _joined(texts: Mapping[str, Iterable[str]]) -> dict[str, str]:
    """GraphML has no lists. An attribute with nothing to say is left out."""
    joined = {key: "; ".join(filter(None, dict.fromkeys(each))) for key, each in texts.items()}
    return {key: visible(text) for key, text in joined.items() if text}


def _graphml(nodes: Sequence[Node], edges: Sequence[_Edge]) -> Iterable[str]:
    import networkx

    drawn: networkx.DiGraph[str] = networkx.DiGraph()
    for node in nodes:
        # XML cannot hold most control characters, even escaped.
        drawn.add_node(
            visible(node.slug),
            name=visible(node.name),
            toolkit=visible(node.toolkit),
            service=visible(node.service),
            effect=node.effect.value,
            deprecated=node.deprecated,
            **_joined(
                {
                    "operations": (
                        f"{spell_selector(o.when)}: {o.effect.value}" for o in node.operations
                    )
                }
            ),
        )
    for edge in edges:
        drawn.add_edge(
            visible(edge.producer),
            visible(edge.consumer),
            inputs=visible(", ".join(edge.inputs)),
            confidence=float(edge.confidence),
            matchType=visible(edge.match_type),
            reason=visible(edge.reason),
            **_joined(
                {
                    "with": (spell_arguments(link.with_arguments) for link in edge.links),
                    "when": (spell_selector(link.when) for link in edge.links),
                }
            ),
        )
    return ['<?xml version="1.0" encoding="UTF-8"?>', *networkx.generate_graphml(drawn)]


def _dot(nodes: Sequence[Node], edges: Sequence[_Edge]) -> Iterable[str]:
    ids = {node.slug: json.dumps(node.slug) for node in nodes}
    yield "digraph tooldeps {"
    yield "  rankdir=LR;"
    yield "  node [shape=box];"
    for node in nodes:
        style = ", style=rounded" if node.read_only else ""
        yield f"  {ids[node.slug]} [label={dot_label(*_label(node))}{style}];"
    for edge in edges:
        attributes = f"label={dot_label(*edge.label)}{', style=dashed' if edge.doubtful else ''}"
        yield f"  {ids[edge.producer]} -> {ids[edge.consumer]} [{attributes}];"
    yield "}"


def _mermaid(nodes: Sequence[Node], edges: Sequence[_Edge]) -> Iterable[str]:
    ids = {node.slug: f"n{number}" for number, node in enumerate(nodes)}
    yield "flowchart LR"
    for node in nodes:
        left, right = "()" if node.read_only else "[]"
        yield f"  {ids[node.slug]}{left}{mermaid_label(*_label(node))}{right}"
    for edge in edges:
        arrow = "-.->" if edge.doubtful else "-->"
        yield f"  {ids[edge.producer]} {arrow}|{mermaid_label(*edge.label)}| {ids[edge.consumer]}"


def _label(node: Node) -> list[str]:
    return [node.slug, "deprecated"] if node.deprecated else [node.slug]


_WRITERS: dict[str, Callable[[Sequence[Node], Sequence[_Edge]], Iterable[str]]] = {
    "graphml": _graphml,
    "dot": _dot,
    "mermaid": _mermaid,
}
GRAPH_FORMATS = tuple(_WRITERS)
