"""The guard as FastMCP middleware: `server.add_middleware(GuardServerMiddleware())`."""

import asyncio
import hashlib
from collections.abc import Callable, Hashable
from typing import Any, Unpack

from tooldeps.adapters._core import GraphSource, Guarding, GuardOptions, Store, needing, store_key
from tooldeps.adapters._dialogue import Dialogue
from tooldeps.conversations.events import ModelCall

with needing("fastmcp"):
    from fastmcp import Context
    from fastmcp.server.dependencies import get_access_token
    from fastmcp.server.middleware import CallNext, Middleware, MiddlewareContext
    from fastmcp.server.transforms.catalog import CatalogTransform
    from fastmcp.tools import ToolResult

__all__ = ["GuardServerMiddleware"]


class GuardServerMiddleware(Middleware):
    """Stops writes with ids that no result has held. A server cannot see the user's words.

    `graph` is a graph or its folder; else one is built. The protocol names no conversation, so
    each access token has one memory, unless `conversation` gives a better key. With a `store`,
    several workers share those memories.
    """

    def __init__(
        self,
        graph: GraphSource = None,
        *,
        conversation: Callable[[MiddlewareContext[Any]], Hashable] | None = None,
        store: Store | None = None,
        **options: Unpack[GuardOptions],
    ) -> None:
        self._guarding = Guarding(graph, None, options, sees_user=False)
        self._key_of = conversation or _caller
        self._store = store

    async def on_call_tool(
        self, context: MiddlewareContext[Any], call_next: CallNext[Any, ToolResult]
    ) -> ToolResult:
        name, arguments = context.message.name, context.message.arguments or {}
        dialogue = self._dialogue(context)
        if context.fastmcp_context and not dialogue.knows(name):
            await asyncio.to_thread(dialogue.use, await _tools(context.fastmcp_context, name))
        if verdict := dialogue.objection(ModelCall(name, arguments)):
            return ToolResult(verdict.message, is_error=True)
        result = await call_next(context)
        if isinstance(result, ToolResult):
            blocks = [block.model_dump(mode="json", exclude_none=True) for block in result.content]
            reply = {"content": blocks, "structuredContent": result.structured_content}
            self._keep(context, name, arguments, reply, failed=result.is_error)
        return result

    async def on_read_resource(
        self, context: MiddlewareContext[Any], call_next: CallNext[Any, Any]
    ) -> Any:
        """An id may come from a resource too."""
        result = await call_next(context)
        texts = [each.content for each in result.contents if isinstance(each.content, str)]
        self._keep(context, "", {"uri": str(context.message.uri)}, texts)
        return result

    def _dialogue(self, context: MiddlewareContext[Any]) -> Dialogue:
        dialogue = self._guarding.dialogue(key := self._key_of(context))
        if self._store is not None:
            dialogue.resume(self._store.get(store_key(key)))
        return dialogue

    def _keep(self, context: MiddlewareContext[Any], *call: Any, failed: bool = False) -> None:
        dialogue = self._dialogue(context)  # again, since another worker may have added to it
        dialogue.guard.add_result(*call, failed=failed)
        if self._store is not None:
            self._store[store_key(self._key_of(context))] = dialogue.save()


async def _tools(context: Context, name: str) -> list[Any]:
    """Also those that a search hides, which can still be called."""
    server = context.fastmcp
    tools = [*await server.list_tools(run_middleware=False), await server.get_tool(name)]
    for transform in server.transforms:
        if isinstance(transform, CatalogTransform):
            tools += await transform.get_tool_catalog(context, run_middleware=False)
    return [*filter(None, tools)]


def _caller(_: MiddlewareContext[Any]) -> Hashable:
    token = get_access_token()
    return token and hashlib.sha256(token.token.encode()).hexdigest()
