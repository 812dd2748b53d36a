"""Four read-only MCP tools over one loaded graph."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from threading import Lock
from typing import Annotated, Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from tooldeps.chains.needs import needs
from tooldeps.errors import TooldepsError
from tooldeps.graph.model import Graph
from tooldeps.guard.check import check
from tooldeps.language.prose import first_sentence
from tooldeps.retrieval.search import search

_INSTRUCTIONS = (
    "This server knows which tool of a catalog must run before which. It runs none of them. "
    "Use `search` to find the tools for a request, `needs` for the order of calls, `schema` for "
    "a tool's inputs, and `check` before any call that takes an id."
)

Slug = Annotated[str, Field(description="A tool's exact name, as `search` returns it.")]
Have = Annotated[
    list[str] | None,
    Field(description="Names of the inputs whose values you already have, such as thread_id."),
]
Record = dict[str, Any]


class _Tools:
    """Each method's docstring is what a model reads about that tool."""

    def __init__(self, graph: Graph, model: bool | None) -> None:
        self._graph = graph
        self._model = model
        self._searching = Lock()  # calls run on threads, and the first search builds the index

    def search(
        self,
        request: Annotated[str, Field(description="What the user wants, in everyday words.")],
        k: Annotated[int, Field(ge=1, description="The most tools to return.")] = 10,
        max_tokens: Annotated[
            int | None, Field(ge=1, description="A budget for the tools' schemas.")
        ] = None,
        have: Have = None,
    ) -> Record:
        """Find the tools for a request, together with the lookup tools that they need first."""
        with _told_to_the_model(), self._searching:
            found = search(
                self._graph, request, k, max_tokens=max_tokens, have=have or (), model=self._model
            ).to_dict()
        for record in found["tools"]:
            if tool := self._graph.tools.get(record["slug"]):
                record["summary"] = first_sentence(tool.description)
        return found

    def needs(
        self,
        tool: Slug,
        have: Have = None,
        include: Annotated[
            list[str] | None, Field(description="Optional inputs to find values for as well.")
        ] = None,
        with_arguments: Annotated[
            Record | None,
            Field(description='Which operation of the tool, such as {"action": "cancel"}.'),
        ] = None,
    ) -> Record:
        """List the calls to make before a tool, in order, and what to ask the user.

        Give each call the arguments in its step's `with`.
        """
        with _told_to_the_model():
            return needs(
                self._graph, tool, have or (), include=include or (), with_arguments=with_arguments
            ).to_dict()

    def schema(self, tool: Slug) -> Record:
        """Get a tool's description and input schema, and the tools that supply its inputs."""
        with _told_to_the_model():
            tool = self._graph.names.require(tool, typed=True)
            node = self._graph.nodes[tool]
            definition = self._graph.tools.get(tool)
        if definition is None:
            raise ToolError("This graph has no tools.json. Run `tooldeps build` to make it.")
        producers: dict[str, dict[str, None]] = {}
        for link in self._graph.links_into(tool):
            producers.setdefault(link.input, {})[link.producer] = None
        operations = [
            {"when": each.when, "effect": each.effect.value, "requires": list(each.requires)}
            for each in node.operations
        ]
        return {
            "slug": tool,
            "description": definition.description,
            "effect": node.effect.value,
            "isDeprecated": node.deprecated,
            "inputSchema": definition.standalone(definition.input_schema),
            "producers": {name: list(slugs) for name, slugs in producers.items()},
            **({"operations": operations} if operations else {}),
        }

    def check(
        self,
        tool: Slug,
        arguments: Annotated[Record, Field(description="The arguments that you mean to send.")],
        conversation: Annotated[
            str | list[str | Record],
            Field(
                description="What the user said, as strings, and what tools returned, as "
                '{"tool", "arguments", "result"} objects. Chat messages work too. Copy them '
                "exactly, and leave out your own words."
            ),
        ] = "",
    ) -> Record:
        """Before a call, verify that its ids came from the user or a result, and its schema."""
        with _told_to_the_model():
            return check(self._graph, tool, arguments, conversation).to_dict()


def make_server(graph: Graph, *, model: bool | None = None) -> MCPServer:
    server = MCPServer(
        "tooldeps", instructions=_INSTRUCTIONS, version=version("tooldeps"), log_level=None
    )
    hints = ToolAnnotations(read_only_hint=True, idempotent_hint=True, open_world_hint=False)
    tools = _Tools(graph, model)
    for function in (tools.search, tools.needs, tools.schema, tools.check):
        server.add_tool(function, annotations=hints)
    return server


@contextmanager
def _told_to_the_model() -> Iterator[None]:
    """The SDK hides the message of any exception but its own."""
    try:
        yield
    except TooldepsError as error:
        raise ToolError(str(error)) from None
