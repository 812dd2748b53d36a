"""Calling the tools of MCP servers."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from contextlib import AsyncExitStack
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from tooldeps.catalog import Tool
from tooldeps.clients.mcp_connection import SignInNeededError, require_sdk
from tooldeps.errors import describe
from tooldeps.invokers.seam import HTTP_OBSTACLES, Call, Outcome, Route, Wiring
from tooldeps.results.page_marks import marks_beside
from tooldeps.results.unwrap import read_blocks, reason_in
from tooldeps.sources.mcp.servers import names_servers, servers_from

if TYPE_CHECKING:
    from mcp.types import ElicitResult

    from tooldeps.clients.mcp_session import McpSession

_HEAD_START = 0.1  # the seconds for which a write has a pipe to itself


@dataclass(eq=False, slots=True)
class _Exchange:
    """One call in flight: the replies that it may use, and the question that it raised."""

    replies: Iterator[Any]
    asked: Outcome | None = None


class McpInvoker:
    """Use it in `async with`, which connects to each `mcp:...` source or mcpServers file."""

    def __init__(self, *sources: str) -> None:
        self._servers = {n: s for source in sources for n, s in servers_from(source).items()}
        self._sessions: dict[str, McpSession[_Exchange]] = {}
        self._signed_out: dict[str, str] = {}  # what each such server said
        self._turns: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._stack = AsyncExitStack()

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as stack:
            for name, server in self._servers.items():
                require_sdk()
                from tooldeps.clients.mcp_session import McpSession

                session = McpSession[_Exchange](server)
                # A result that breaks its own schema still means that the call took effect.
                opened = session.opened(
                    elicitation_callback=partial(self._elicit, name), validate_tool_results=False
                )
                try:
                    await stack.enter_async_context(opened)
                    self._sessions[name] = session
                except SignInNeededError as error:
                    self._signed_out[name] = str(error)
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
        if name in self._signed_out:
            return Outcome(status="error", message=self._signed_out[name], obstacle="credentials")
        if name is None or name not in self._sessions:
            return Outcome(status="error", message=f"no connected server has {call.tool.slug}")
        session = self._sessions[name]
        if call.writes and session.server.command:
            # A pipe accepts calls for a server that has died, and each would then be in doubt.
            # So writes enter it one at a time, each after a ping. Slow ones still overlap.
            async with asyncio.TaskGroup() as group, self._turns[name]:
                await session.ping()
                sending = group.create_task(_outcome(session, call))
                await asyncio.wait([sending], timeout=_HEAD_START)
            outcome = sending.result()
        else:
            outcome = await _outcome(session, call)
        return outcome.model_copy(update={"message": session.server.redact(outcome.message)})

    async def _elicit(self, server: str, _: object, request: Any) -> "ElicitResult":
        """Give the person's saved reply, or cancel and note the question for them."""
        from mcp.types import ElicitResult

        exchanges = self._sessions[server].origins()
        if len(exchanges) != 1:
            return ElicitResult(action="cancel")
        (exchange,) = exchanges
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


async def _outcome(session: "McpSession[_Exchange]", call: Call) -> Outcome:
    exchange = _Exchange(iter(call.replies))
    request = partial(session.client.call_tool, call.tool.local_name, call.arguments)
    try:
        result = await session.send(request, exchange, writes=call.writes)
    except Exception as error:
        return exchange.asked or _failure(error)
    blocks = [block.model_dump(by_alias=True) for block in result.content]
    reply = read_blocks(blocks, result.structured_content, is_error=bool(result.is_error))
    if reply.failure:
        return exchange.asked or Outcome(status="failed", message=reply.failure)
    return exchange.asked or Outcome(
        result=reply.value, page_headers=marks_beside(reply.rest, result.meta)
    )


def _failure(error: Exception) -> Outcome:
    from mcp import MCPError
    from mcp.types import INVALID_PARAMS, INVALID_REQUEST, METHOD_NOT_FOUND

    from tooldeps.clients.mcp_session import NoReplyError

    facts: dict[str, Any] = {"message": describe(error), "uncertain": True}
    if isinstance(error, NoReplyError):
        facts = {"message": str(error), "uncertain": error.may_have_arrived}
        if status := error.http_status:
            facts |= {"http_status": status, "obstacle": HTTP_OBSTACLES.get(status, "credentials")}
        elif not error.may_have_arrived:
            facts = {"message": f"not sent: {error}", "obstacle": "unreachable"}
    elif isinstance(error, MCPError):
        facts["uncertain"] = error.code not in (INVALID_PARAMS, INVALID_REQUEST, METHOD_NOT_FOUND)
        if error.data and str(error.data) not in facts["message"]:
            facts["message"] += f": {reason_in(error.data, in_full=True)}"
    return Outcome(status="error", **facts)


def route(wiring: Wiring) -> Route:
    servers = McpInvoker(*filter(names_servers, wiring.sources))
    return Route(
        lambda tool: servers if tool.source != "python" and servers.server_of(tool) else None,
        lambda tool: (
            f"Name its server: --source 'mcp:{tool.call.get('server', tool.toolkit)}=COMMAND'"
        ),
        servers,
    )
