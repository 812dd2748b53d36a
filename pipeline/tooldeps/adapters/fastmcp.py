"""`server.add_middleware(GuardServerMiddleware())`"""

import asyncio
import hashlib
from collections.abc import Callable, Hashable
from typing import Any, Unpack

from tooldeps.adapters._core import GraphSource, Guarding, GuardOptions, needing

with needing("fastmcp"):
    from fastmcp.server.dependencies import get_access_token
    from fastmcp.server.middleware import CallNext, Middleware, MiddlewareContext
    from fastmcp.tools import ToolResult

__all__ = ["GuardServerMiddleware"]


class GuardServerMiddleware(Middleware):
    """Stops writes with ids that no result has held. A server cannot see the user's words.

    `graph` is a graph or its folder; else one is built. The protocol names no conversation, so
    each access token has one memory, unless `conversation` gives a better key.
    """

    def __init__(
        self,
        graph: GraphSource = None,
        *,
        conversation: Callable[[MiddlewareContext[Any]], Hashable] | None = None,
        **options: Unpack[GuardOptions],
    ) -> None:
        self._guarding = Guarding(graph, None, options, sees_user=False)
        self._key_of = conversation or _caller

    async def on_call_tool(
        self, context: MiddlewareContext[Any], call_next: CallNext[Any, ToolResult]
    ) -> ToolResult:
        name, arguments = context.message.name, context.message.arguments or {}
        dialogue = self._guarding.dialogue(self._key_of(context))
        is_known = dialogue.guard.graph.names.find(name) is not None
        if context.fastmcp_context and not is_known:
            tools = await context.fastmcp_context.fastmcp.list_tools(run_middleware=False)
            await asyncio.to_thread(dialogue.use, tools)
        if verdict := dialogue.objection(name, arguments):
            return ToolResult(verdict.message, is_error=True)
        result = await call_next(context)
        if isinstance(result, ToolResult):
            blocks = [block.model_dump(mode="json", exclude_none=True) for block in result.content]
            reply = {"content": blocks, "structuredContent": result.structured_content}
            dialogue.guard.add_result(name, arguments, reply, failed=result.is_error)
        return result

    async def on_read_resource(
        self, context: MiddlewareContext[Any], call_next: CallNext[Any, Any]
    ) -> Any:
        """An id may come from a resource too."""
        result = await call_next(context)
        guard = self._guarding.dialogue(self._key_of(context)).guard
        texts = [each.content for each in result.contents if isinstance(each.content, str)]
        guard.add_result("", {"uri": str(context.message.uri)}, texts)
        return result


def _caller(_: MiddlewareContext[Any]) -> Hashable:
    token = get_access_token()
    return token and hashlib.sha256(token.token.encode()).digest()
