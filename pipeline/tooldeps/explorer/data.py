"""What the page knows about a graph. Records refer to each other by their place in a list."""

from collections.abc import Mapping
from typing import Any

from tooldeps.catalog import Tool
from tooldeps.explorer.layout import Disc, lay_out
from tooldeps.graph.model import Graph, Link, Node, Ordering
from tooldeps.graph.selectors import spell_arguments
from tooldeps.query.chains.jobs import Job
from tooldeps.query.chains.needs import job_of, needs

Record = dict[str, Any]


def page_data(graph: Graph, *, descriptions: bool) -> Record:
    layout = lay_out(graph)
    services = {key: place for place, key in enumerate(sorted(layout.services))}
    tools = {slug: place for place, slug in enumerate(graph.nodes)}
    edges: list[Link | Ordering] = [*graph.links, *graph.orderings]
    links = {edge: place for place, edge in enumerate(edges)}
    described = graph.tools if descriptions else {}
    return {
        "services": [
            {"toolkit": toolkit, "name": name, **_position(layout.services[toolkit, name])}
            for toolkit, name in services
        ],
        "tools": [
            {
                **_tool(node, described.get(slug)),
                **_position(layout.tools[slug]),
                "service": services[node.toolkit, node.service],
                "inputs": _inputs(graph, node, described.get(slug)),
                "groups": [
                    {"condition": group.condition, "inputs": group.params}
                    for group in graph.preconditions[slug].groups
                ],
                "chain": _chain(graph, slug, tools, links),
            }
            for slug, node in graph.nodes.items()
        ],
        "links": [_link(edge, tools) for edge in edges],
    }


def _position(disc: Disc) -> Record:
    x, y, radius = (round(value, 2) for value in (disc.centre.real, disc.centre.imag, disc.radius))
    return {"x": x, "y": y, "radius": radius}


def _filled(**fields: Any) -> Record:
    """Leave out what is empty, which keeps a large page small."""
    return {key: value for key, value in fields.items() if value}


def _tool(node: Node, described: Tool | None) -> Record:
    return {"slug": node.slug, "effect": node.effect} | _filled(
        title=node.name if node.name != node.slug else None,
        operation=node.operation,
        deprecated=node.deprecated,
        description=described and described.description,
    )


def _inputs(graph: Graph, node: Node, described: Tool | None) -> list[Record]:
    """Only the inputs that the panel explains carry their description."""
    required = {each.name: each for each in graph.preconditions[node.slug].required}
    explained = required.keys() | {link.input for link in graph.links_into(node.slug)}
    types = {entry.name: entry.type for entry in required.values()}
    types |= {entry.name: entry.type for entry in node.inputs}
    schemas = described.inputs if described else {}
    records = []
    for name, type_name in types.items():
        record = {"name": name, "type": type_name}
        if name in required:
            record |= {"resolution": required[name].resolution, "reason": required[name].reason}
        text = schemas.get(name, {}).get("description") if name in explained else None
        records.append(record | _filled(description=isinstance(text, str) and text))
    return records


def _chain(
    graph: Graph, slug: str, tools: Mapping[str, int], links: Mapping[Link | Ordering, int]
) -> list[Record]:
    chain = needs(graph, slug)
    numbers = {job_of(step): number for number, step in enumerate(chain.steps, start=1)}
    return [
        {"tool": tools[step.tool]}
        | _filled(
            # The map draws no edge from a tool to itself.
            links=[links[link] for link in step.links if link in links]
            + [links[order] for order in step.after],
            feeds=[(link.input, numbers[Job.behind(link)]) for link in step.links]
            + [(None, numbers[Job(order.before)]) for order in step.after],
            ask=[(q.input, *q.alternatives) for q in chain.questions if job_of(q) == job_of(step)],
            optional=step.optional,
            given=spell_arguments(step.with_arguments),
            reads=bool(step.with_arguments) and not step.writes,
        )
        for step in chain.steps
    ]


def _link(edge: Link | Ordering, tools: Mapping[str, int]) -> Record:
    evidence = {"confidence": edge.confidence, "reason": edge.reason}
    if isinstance(edge, Ordering):
        ends = {"from": tools[edge.before], "to": tools[edge.after]}
        return {**ends, "input": None, "matcher": "targeted", **evidence}
    ends = {"from": tools[edge.producer], "to": tools[edge.consumer]}
    return {**ends, "input": edge.input, "matcher": edge.match_type, **evidence} | _filled(
        inputPath=edge.input_path,
        outputPath=edge.output_path,
        support=[
            {"matcher": each.match_type, "confidence": each.confidence, "reason": each.reason}
            for each in edge.support
        ],
    )
