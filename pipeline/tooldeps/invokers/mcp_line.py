"""One connection to an MCP server, and what can be known of a call that it failed."""

import asyncio
from contextlib import suppress
from typing import IO, TYPE_CHECKING, Any

from tooldeps.clients.mcp_connection import McpServer, http_cause, last_words
from tooldeps.invokers.seam import Call, Outcome, describe, never_sent
from tooldeps.results.unwrap import read_blocks, reason_in

if TYPE_CHECKING:
    from mcp import Client

_HEAD_START = 0.1  # the seconds for which a write has the pipe to itself
_PING_TIMEOUT = 2.0


class Line:
    def __init__(self, server: McpServer, client: "Client", log: IO[str]) -> None:
        self._client, self._log = client, log
        self._is_pipe = bool(server.command)
        self._is_closed = False
        self._answers_pings = True
        self._turn = asyncio.Lock()

    async def send(self, call: Call) -> Outcome:
        """A pipe takes any number of writes for a server that will never read them.

        So writes enter it one by one, each after a sign of life. Slow ones still overlap.
        """
        if not (self._is_pipe and call.writes):
            return await self._outcome(call)
        async with asyncio.TaskGroup() as group, self._turn:
            await self._ping()
            sending = group.create_task(self._outcome(call))
            await asyncio.wait([sending], timeout=_HEAD_START)
        return sending.result()

    async def _ping(self) -> None:
        """Any reply will do, even that of a server whose protocol has no ping."""
        from mcp import MCPError
        from mcp.shared.exceptions import ConnectionClosedError

        if self._answers_pings and not self._is_closed:
            with suppress(MCPError, ValueError):
                try:
                    await asyncio.wait_for(self._client.session.send_ping(), _PING_TIMEOUT)
                except ConnectionClosedError:
                    self._is_closed = True
                except TimeoutError:
                    self._answers_pings = False

    async def _outcome(self, call: Call) -> Outcome:
        if self._is_closed:
            message = f"not sent: the server has stopped{last_words(self._log.fileno())}"
            return Outcome(status="error", message=message, obstacle="unreachable")
        try:
            result = await self._client.call_tool(call.tool.local_name, call.arguments)
        except Exception as error:
            return self._failure(error)
        blocks = [block.model_dump(by_alias=True) for block in result.content]
        reply = read_blocks(blocks, result.structured_content, is_error=bool(result.is_error))
        if reply.failure:
            return Outcome(status="failed", message=reply.failure)
        return Outcome(result=reply.value)

    def _failure(self, error: Exception) -> Outcome:
        import httpx2
        from mcp import MCPError
        from mcp.shared.exceptions import ConnectionClosedError, SessionNotFoundError
        from mcp.types import INVALID_PARAMS, INVALID_REQUEST, METHOD_NOT_FOUND, PARSE_ERROR

        facts: dict[str, Any] = {"message": describe(error), "uncertain": True}
        if isinstance(refusal := http_cause(error), httpx2.HTTPStatusError):
            status = refusal.response.status_code
            facts = {
                "message": f"the server answered HTTP {status} {refusal.response.reason_phrase}",
                "http_status": status,
                "obstacle": "rate_limit" if status == 429 else "credentials",
            }
        elif never_sent(error.__cause__) or isinstance(error, SessionNotFoundError):
            facts = {"message": f"not sent: {error}", "obstacle": "unreachable"}
        elif isinstance(error, ConnectionClosedError):
            self._is_closed = self._is_pipe
            facts["message"] += last_words(self._log.fileno())
        elif isinstance(error, MCPError):
            is_invalid = error.code == INVALID_REQUEST and self._is_pipe  # else the SDK's own word
            refused = (INVALID_PARAMS, METHOD_NOT_FOUND, PARSE_ERROR)
            facts["uncertain"] = not is_invalid and error.code not in refused
            if error.data and str(error.data) not in facts["message"]:
                facts["message"] += f": {reason_in(error.data, in_full=True)}"
        return Outcome(status="error", **facts)
