"""The tools on offer at one moment, with their graph. A changed list makes a new one."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from tooldeps.builder.pipeline import run_build
from tooldeps.catalog import Tool
from tooldeps.clients.mcp_connection import McpServer
from tooldeps.errors import did_you_mean
from tooldeps.export.subgraph import only
from tooldeps.export.tools.annotated import origins
from tooldeps.export.tools.providers import export_tool
from tooldeps.gateway.settings import Settings
from tooldeps.gateway.wire import Json
from tooldeps.graph.model import Graph
from tooldeps.invokers.http.supplied import graph_without_supplied
from tooldeps.retrieval.selection import tokens_of
from tooldeps.review.allowlist import read_allowlist
from tooldeps.schemas.safe_names import NameRule
from tooldeps.sources.http_files import with_file_values
from tooldeps.sources.mcp.listing import server_reading
from tooldeps.sources.reading import Reading
from tooldeps.support.loose import as_dict

MOST_TOOLS_LISTED = 60
MOST_TOKENS_LISTED = 20_000
LONGEST_DESCRIPTION = 2048  # what some clients keep of one

# Models take 64 characters, and clients put `mcp__tooldeps__` in front.
NAME_RULE = NameRule("_-", 64 - len("mcp__tooldeps__"))

Identity = tuple[str, str]  # a tool's toolkit and its own name, which no clash changes


class Toolset:
    def __init__(
        self,
        readings: Sequence[Reading],
        listed: Sequence[tuple[McpServer, Sequence[Json]]],
        settings: Settings,
        earlier: "Toolset | None" = None,
    ) -> None:
        """`readings` are the sources that never change, and `listed` has each server's tools."""
        self._records = {(s.name, each["name"]): each for s, tools in listed for each in tools}
        readings = [*readings, *(server_reading(server, tools) for server, tools in listed)]
        graph, self.notes = Graph(()), []
        if any(reading.tools for reading in readings):
            built = run_build(readings, settings.build)
            graph, self.notes = graph_without_supplied(built.graph, settings.wiring), built.notes
        self.names = NAME_RULE.assign(graph.nodes)  # by slug
        if settings.allowlist:
            graph = only(graph, self._allowed(graph, settings.allowlist))
            self.names = {slug: self.names[slug] for slug in graph.nodes}
        self.is_searched = settings.mode == "search" or (
            settings.mode == "auto" and _is_large(graph)
        )
        # In a plain list the client hides these. Behind a search it cannot.
        if self.is_searched and (hidden := self._hidden_from_models(graph)):
            graph = only(graph, graph.nodes.keys() - hidden)
            self.names = {slug: self.names[slug] for slug in graph.nodes}
        self.graph = graph
        self._slugs = {_identity(tool): slug for slug, tool in graph.tools.items()}
        self._by_name = {name: slug for slug, name in self.names.items()}
        # A clash with a server that comes up late renames a tool, and clients keep old lists.
        self._once_named: dict[str, Identity] = {
            **(earlier._once_named if earlier else {}),
            **{name: _identity(graph.tools[slug]) for slug, name in self.names.items()},
        }

    def find(self, name: str) -> Tool | None:
        slug = self._by_name.get(name) or self._slugs.get(self._once_named.get(name, ("", "")))
        slug = slug or self.graph.names.find(name)
        return self.graph.tools[slug] if slug else None

    def why_not(self, name: str) -> str:
        if found := self.graph.names.candidates(name):
            return f"{name!r} could be {' or '.join(self.names[slug] for slug in found)}."
        return f"No tool is named {name!r}.{did_you_mean(name, self._by_name)}"

    def record(self, tool: Tool) -> Json | None:
        """A tool as its server lists it, if it is a live server's."""
        return self._records.get((str(tool.call.get("server")), tool.local_name))

    def respelt(self, text: str) -> str:
        """Put the names that the client knows for the graph's."""
        renamed = (slug for slug, name in self.names.items() if slug != name and slug in text)
        for slug in sorted(renamed, key=len, reverse=True):
            text = text.replace(slug, self.names[slug])
        return text

    @cached_property
    def definitions(self) -> list[Json]:
        return [self.definition(slug) for slug in self.graph.nodes]

    def definition(self, slug: str) -> Json:
        tool = self.graph.tools[slug]
        if (listed := self.record(tool)) is None:
            if tool.method in ("GET", "HEAD") and self.graph.nodes[slug].read_only:
                tool = replace(tool, read_only=True)  # the method promises it, and not just a name
            listed = export_tool(with_file_values(tool), slug, "mcp").definition
            # Real services break their own schemas, and clients would then drop the result.
            listed.pop("outputSchema", None)
        notes = origins(self.graph, slug, self.names)
        said = "\n".join(f"`{input}`: {note}" for input, note in notes.items())
        parts = [listed.get("description", ""), said]
        if len("\n\n".join(parts).encode()) > LONGEST_DESCRIPTION:
            parts.reverse()
        description = "\n\n".join(filter(None, parts))
        named = {**listed, "name": self.names[slug]}
        return {**named, "description": description} if description else named

    def _hidden_from_models(self, graph: Graph) -> set[str]:
        def is_hidden(tool: Tool) -> bool:
            ui = as_dict(as_dict(as_dict(self.record(tool)).get("_meta")).get("ui"))
            return isinstance(ui.get("visibility"), list) and "model" not in ui["visibility"]

        return {slug for slug, tool in graph.tools.items() if is_hidden(tool)}

    def _allowed(self, graph: Graph, path: Path) -> set[str]:
        meant = defaultdict(set)
        for slug, tool in graph.tools.items():
            for name in (slug, self.names[slug], tool.local_name, ":".join(_identity(tool))):
                meant[name].add(slug)
        allowlist = read_allowlist(path, meant)
        self.notes += [f"{path}: no tool is named {name!r}" for name in allowlist.unknown]
        return {slug for name in allowlist.tools for slug in meant[name]}


def _identity(tool: Tool) -> Identity:
    return str(tool.call.get("server", tool.toolkit)), tool.local_name


def _is_large(graph: Graph) -> bool:
    if len(graph.nodes) > MOST_TOOLS_LISTED:
        return True
    return sum(tokens_of(graph, slug) for slug in graph.nodes) > MOST_TOKENS_LISTED
