"""A graph's tools as provider schemas that say where each input's value comes from."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from tooldeps.catalog import Tool
from tooldeps.chains.jobs import Job, looks_up
from tooldeps.errors import TooldepsError, did_you_mean
from tooldeps.export.subgraph import with_prerequisites
from tooldeps.export.tools.providers import ExportedTool, export_tool, provider_for
from tooldeps.graph.model import Graph, Link, Node
from tooldeps.graph.selectors import example_of, spell_call, spell_selector
from tooldeps.storage.files import parse_json

MAP_VERSION = 1

_ORIGINS = {
    "tool": "Get {value} from {tools}; do not guess it.",
    "tool_or_user": "If the user has not given {value}, get it from {tools}.",
}
_OPTIONAL_ORIGIN = "If {value} is needed, it comes from {tools}."
_NO_ORIGIN = "No tool here yields this: ask the user, and do not guess."


class ToolExport:
    """Schemas to send to a provider, and the way back from the model's calls."""

    def __init__(self, exported: Mapping[str, ExportedTool]) -> None:
        self._exported = exported
        self.schemas: list[dict[str, Any]] = [tool.definition for tool in exported.values()]
        self.names: Mapping[str, str] = {name: tool.slug for name, tool in exported.items()}

    def restore(self, name: str, arguments: Mapping[str, Any] | str) -> tuple[str, dict[str, Any]]:
        """Turn a model's call into the catalog's slug and the arguments that the tool takes."""
        if name not in self._exported:
            raise TooldepsError(f"No tool is named {name!r}.{did_you_mean(name, self._exported)}")
        if isinstance(arguments, str):
            arguments = parse_json(arguments.strip() or "{}", f"arguments of {name}")
        if not isinstance(arguments, Mapping):
            raise TooldepsError(f"arguments of {name}: not a JSON object")
        return self.names[name], self._exported[name].restore(arguments)

    def map_back(self) -> dict[str, Any]:
        """What `restore` knows, as JSON for programs in other languages."""
        tools = self._exported.items()
        return {
            "formatVersion": MAP_VERSION,
            "tools": dict(self.names),
            "inputs": {name: dict(tool.inputs) for name, tool in tools if tool.inputs},
            "jsonText": {name: places for name, tool in tools if (places := tool.json_text)},
        }


def export_tools(
    graph: Graph, format: str, *, tools: Iterable[str] = (), toolkits: Iterable[str] = ()
) -> ToolExport:
    """Export as `openai`, `openai-strict`, `anthropic` or `mcp` schemas.

    `tools` and `toolkits` narrow the export; named tools bring their prerequisites along.
    """
    # Named over the whole graph, so that a tool's name does not depend on its company.
    all_names = provider_for(format).tool_name.assign(graph.nodes)
    names = {slug: all_names[slug] for slug in with_prerequisites(graph, tools, toolkits)}
    return ToolExport(
        {
            name: export_tool(
                graph.tools.get(slug) or _outline(graph.nodes[slug]),
                name,
                format,
                origins(graph, slug, names),
            )
            for slug, name in names.items()
        }
    )


def _outline(node: Node) -> Tool:
    """As much of a tool as `graph.json` holds: its inputs' names and types."""
    schema = {
        "type": "object",
        "properties": {input.name: {"type": input.type.split("|")} for input in node.inputs},
        "required": [input.name for input in node.inputs if input.required],
    }
    return Tool(node.slug, node.slug, node.toolkit, "", schema, title=node.name)


def origins(graph: Graph, slug: str, names: Mapping[str, str]) -> dict[str, str]:
    """For each dependent input, sentences that name only tools which the model will have."""
    resolutions = {each.name: each.resolution for each in graph.preconditions[slug].required}
    producers = defaultdict(list)
    for link in graph.links_into(slug):
        job = Job.of(slug, example_of(link.when))
        if link.producer in names and link in job.links(graph, link.input):
            when = spell_selector(link.when)
            producers[link.input, link.input_path, when].append(_producer(graph, link, names))
    sentences = defaultdict(list)
    for (input, path, when), named in producers.items():
        template = _ORIGINS.get(resolutions.get(input, ""), _OPTIONAL_ORIGIN)
        sentence = template.format(value=path or "this", tools=" or ".join(named))
        sentences[input].append(f"For {when}: {sentence}" if when else sentence)
    orphans = {input: _NO_ORIGIN for input, each in resolutions.items() if each == "tool"}
    return orphans | {input: " ".join(said) for input, said in sentences.items()}


def _producer(graph: Graph, link: Link, names: Mapping[str, str]) -> str:
    node = graph.nodes[link.producer]
    remarks = [
        f"at {link.output_path}" if link.output_path else "",
        "" if looks_up(graph, link) else "may change data",
        "deprecated" if node.deprecated else "",
    ]
    said = "; ".join(filter(None, remarks))
    call = spell_call(names[link.producer], link.with_arguments)
    return f"{call} ({said})" if said else call
