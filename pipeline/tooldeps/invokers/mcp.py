"""Calling the tools of MCP servers."""

from collections.abc import Iterator
from contextlib import AsyncExitStack
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import parse_qsl

from tooldeps.catalog import Tool
from tooldeps.clients.mcp_connection import McpServer, connect, new_log, split_url
from tooldeps.invokers.mcp_line import Line
from tooldeps.invokers.seam import Call, Outcome, Route, Wiring
from tooldeps.sources.mcp.servers import names_servers, servers_from
from tooldeps.support.secrets import hide_in, names_a_secret

if TYPE_CHECKING:
    from mcp.types import ElicitResult

_SHORTEST_CREDENTIAL = 12


@dataclass(eq=False, slots=True)
class _Exchange:
    """One call in flight: the replies that it may use, and the question that it raised."""

    server: str
    replies: Iterator[Any]
    asked: Outcome | None = None


_current: ContextVar[_Exchange] = ContextVar("exchange")


class McpInvoker:
    """Use it in `async with`, which connects to each `mcp:...` source or mcpServers file."""

    def __init__(self, *sources: str) -> None:
        self._servers = {n: s for source in sources for n, s in servers_from(source).items()}
        self._lines: dict[str, Line] = {}
        self._in_flight: set[_Exchange] = set()
        self._stack = AsyncExitStack()

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as stack:
            for name, server in self._servers.items():
                log = stack.enter_context(new_log())
                # A result that breaks its own schema still means that the call took effect.
                connection = connect(
                    server,
                    log,
                    elicitation_callback=partial(self._elicit, name),
                    validate_tool_results=False,
                )
                self._lines[name] = Line(server, await stack.enter_async_context(connection), log)
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stack.aclose()

    def server_of(self, tool: Tool) -> str | None:
        name = str(tool.call.get("server", tool.toolkit))
        if name in self._servers:
            return name
        # A saved tool list is named after its file, not its server.
        is_saved = tool.source == "mcp" and "server" not in tool.call
        return next(iter(self._servers)) if is_saved and len(self._servers) == 1 else None

    async def __call__(self, call: Call) -> Outcome:
        name = self.server_of(call.tool)
        if name is None or name not in self._lines:
            return Outcome(status="error", message=f"no connected server has {call.tool.slug}")
        exchange = _Exchange(name, iter(call.replies))
        token = _current.set(exchange)
        self._in_flight.add(exchange)
        try:
            outcome = await self._lines[name].send(call)
        finally:
            self._in_flight.discard(exchange)
            _current.reset(token)
        outcome = exchange.asked or outcome
        server = self._servers[name]
        result = hide_in(outcome.result, _credentials(server))
        return outcome.model_copy(
            update={"message": server.redact(outcome.message), "result": result}
        )

    async def _elicit(self, server: str, _: object, request: Any) -> "ElicitResult":
        """Give the person's saved reply, or cancel and note the question for them."""
        from mcp.types import ElicitResult

        # Older servers ask outside any call, so theirs can be placed only if one is in flight.
        candidates = [each for each in self._in_flight if each.server == server]
        exchange = _current.get(candidates[0] if len(candidates) == 1 else None)
        if exchange is None:
            return ElicitResult(action="cancel")
        form = getattr(request, "requested_schema", None) or {}
        fields = form.get("properties", {})
        only = next(iter(fields)) if len(fields) == 1 else None
        for reply in exchange.replies:
            if fields:
                return ElicitResult(action="accept", content={only: reply} if only else reply)
            return ElicitResult(
                action="accept" if reply else "decline", content={} if form else None
            )
        schema = fields[only] if only else form if fields else {"type": "boolean"}
        text = f"{request.message} {getattr(request, 'url', '')}".strip()
        exchange.asked = exchange.asked or Outcome(
            status="human", message=text, reply_schema=schema
        )
        return ElicitResult(action="cancel")


def _credentials(server: McpServer) -> list[str]:
    """Fewer than a message hides: a result may hold a `PROJECT_KEY` that later calls need."""
    settings = [
        *server.env.items(),
        *server.headers.items(),
        *parse_qsl(split_url(server.url).query),
    ]
    words = (word for name, value in settings if names_a_secret(name) for word in value.split())
    return [word for word in words if len(word) >= _SHORTEST_CREDENTIAL]


def route(wiring: Wiring) -> Route:
    servers = McpInvoker(*filter(names_servers, wiring.sources))
    return Route(
        lambda tool: servers if tool.source != "python" and servers.server_of(tool) else None,
        lambda tool: (
            f"Name its server: --source 'mcp:{tool.call.get('server', tool.toolkit)}=COMMAND'"
        ),
        servers,
    )
