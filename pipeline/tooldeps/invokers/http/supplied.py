"""Inputs that the command line already fills, and that nobody should be asked for."""

from collections.abc import Iterable
from dataclasses import replace
from urllib.parse import parse_qsl, urlsplit

from tooldeps.catalog import Schema, Tool
from tooldeps.graph.model import Graph, Outlines
from tooldeps.invokers.http.credentials import ANY_SCHEME, read_credentials
from tooldeps.invokers.seam import Wiring


def without_supplied(tool: Tool, wiring: Wiring) -> Tool:
    """Without the parameters that `--header`, `--credential` or the base URL's query give."""
    if not (wiring.base_url and tool.method):
        return tool
    given = {("header", line.partition(":")[0].strip().lower()) for line in wiring.headers}
    given |= {("query", name.lower()) for name, _ in parse_qsl(urlsplit(wiring.base_url).query)}
    named = read_credentials(wiring.credentials).keys()
    given |= {
        (scheme["in"], scheme["name"].lower())
        for option in tool.call.get("security", ())
        for name, scheme in option.items()
        if "name" in scheme and not named.isdisjoint((name, ANY_SCHEME))
    }
    places = tool.call.get("locations", {})
    names = {name for name, place in places.items() if (place, name.lower()) in given}
    names -= tool.call.get("alsoIn", {}).keys()
    if not names:
        return tool
    return replace(tool, input_schema=_without(tool.input_schema, names), written_schema=None)


def graph_without_supplied(graph: Graph, wiring: Wiring) -> Graph:
    if not wiring.base_url:
        return graph
    tools = {slug: without_supplied(tool, wiring) for slug, tool in graph.tools.items()}
    gone = {
        slug: graph.tools[slug].inputs.keys() - tool.inputs.keys() for slug, tool in tools.items()
    }
    if not any(gone.values()):
        return graph
    outlines = graph.outlines and Outlines(
        {slug: _without(each, gone.get(slug, ())) for slug, each in graph.outlines.schemas.items()},
        graph.outlines.definitions,
    )
    return Graph(
        (
            replace(node, inputs=tuple(i for i in node.inputs if i.name not in gone.get(slug, ())))
            for slug, node in graph.nodes.items()
        ),
        (k for k in (*graph.links, *graph.self_lookups) if k.input not in gone.get(k.consumer, ())),
        (
            replace(p, required=tuple(r for r in p.required if r.name not in gone.get(slug, ())))
            for slug, p in graph.preconditions.items()
        ),
        graph.orderings,
        load_tools=tools.values,
        outlines=outlines,
    )


def _without(schema: Schema, names: Iterable[str]) -> Schema:
    properties = {k: v for k, v in schema.get("properties", {}).items() if k not in names}
    required = [name for name in schema.get("required", ()) if name not in names]
    return schema | {"properties": properties, "required": required}
