"""Each tool's input schema without prose, which the committed artifacts hold for the guard."""

from collections import ChainMap, defaultdict
from collections.abc import Iterable, Mapping

from tooldeps.catalog import Schema, Tool, with_definitions
from tooldeps.graph.model import Graph, Link, Outlines


def outlined_tool(graph: Graph, slug: str) -> Tool | None:
    """The same from the artifacts as from the catalog; None for an old folder with no schemas."""
    node = graph.nodes[slug]
    definitions: Mapping[str, Schema]
    if graph.outlines and slug in graph.outlines.schemas:
        schema = graph.outlines.schemas[slug]
        definitions = ChainMap(
            schema.get("$defs", {}), graph.outlines.definitions.get(node.toolkit, {})
        )
    elif tool := graph.tools.get(slug):
        schema = tool_outline(tool, graph.links_into(slug))
        definitions = _reached(schema, tool.definitions)
    else:
        return None
    return Tool(slug, node.local_name, node.toolkit, "", schema, definitions=definitions)


def outlines_of(graph: Graph) -> Outlines:
    if graph.outlines:
        return graph.outlines
    schemas = {slug: tool_outline(t, graph.links_into(slug)) for slug, t in graph.tools.items()}
    return with_shared(graph.tools.values(), schemas)


def with_shared(tools: Iterable[Tool], schemas: dict[str, Schema]) -> Outlines:
    """Add the definitions that the tools' outlines reach."""
    documents = defaultdict(list)
    for tool in sorted(tools, key=lambda tool: tool.slug):
        if tool.definitions:
            documents[tool.toolkit, id(tool.definitions)].append(tool)
    shared: dict[str, dict[str, Schema]] = defaultdict(dict)
    for (toolkit, _), members in documents.items():
        every = {"anyOf": [schemas[tool.slug] for tool in members]}
        reached = _reached(every, members[0].definitions)
        table = shared[toolkit]
        differing = {name for name, each in reached.items() if table.setdefault(name, each) != each}
        for tool in members if differing else ():
            used = with_definitions(schemas[tool.slug], reached).get("$defs", {})
            if own := {name: each for name, each in used.items() if name in differing}:
                schemas[tool.slug]["$defs"] = own
    return Outlines(schemas, {toolkit: table for toolkit, table in shared.items() if table})


def tool_outline(tool: Tool, links: Iterable[Link]) -> Schema:
    # Imported here, because loading a graph needs none of its patterns.
    from tooldeps.schemas.outline import outline

    linked = {
        link.input_path.removesuffix("[*]").rpartition(".")[2] if link.input_path else link.input
        for link in links
    }
    return {"properties": {}, "required": [], **outline(_described(tool), linked)}


def _described(tool: Tool) -> Schema:
    """Many servers describe their inputs only in the tool's own text, under `Args:`."""
    from tooldeps.language.entries import documented

    bare = [name for name, schema in tool.inputs.items() if not schema.get("description")]
    texts = documented(tool.description) if bare else {}
    filled = {n: {**tool.inputs[n], "description": texts[n]} for n in bare if n in texts}
    if not filled:
        return tool.input_schema
    return {**tool.input_schema, "properties": {**tool.inputs, **filled}}


def _reached(schema: Schema, definitions: Mapping[str, Schema]) -> dict[str, Schema]:
    from tooldeps.schemas.outline import outline

    found = with_definitions(schema, definitions).get("$defs", {}) if definitions else {}
    return {name: outline(each, (), name) for name, each in found.items()}
