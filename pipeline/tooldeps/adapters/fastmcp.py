"""The guard as FastMCP middleware: `server.add_middleware(GuardServerMiddleware())`."""

import asyncio
import hashlib
from collections.abc import Callable, Hashable
from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

from tooldeps.adapters._core import GraphSource, Guarding, GuardOptions, Store, needing, store_key
from tooldeps.adapters._dialogue import Dialogue
from tooldeps.conversations.events import ModelCall
from tooldeps.guard.verdict import Finding, Verdict
from tooldeps.results.values import leaves, text_of
from tooldeps.schemas.paths import name_at

with needing("fastmcp"):
    from fastmcp import Context
    from fastmcp.server.dependencies import get_access_token
    from fastmcp.server.middleware import CallNext, Middleware, MiddlewareContext
    from fastmcp.server.transforms.catalog import CatalogTransform
    from fastmcp.tools import ToolResult

    from tooldeps.gateway.control import UnjudgedRead, settle
    from tooldeps.gateway.wire import refusal, without_media

__all__ = ["GuardServerMiddleware"]

_LONGEST_KEPT = 20_000  # characters of a read's reply
# All that the model sent, while its call runs.
_sent: ContextVar[str | None] = ContextVar("tooldeps_sent", default=None)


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
        self._watch = bool(options.get("watch"))

    async def on_call_tool(
        self, context: MiddlewareContext[Any], call_next: CallNext[Any, ToolResult]
    ) -> ToolResult:
        name, arguments = context.message.name, context.message.arguments or {}
        dialogue = self._dialogue(context)
        if context.fastmcp_context and not dialogue.knows(name):
            await asyncio.to_thread(dialogue.use, await _tools(context.fastmcp_context, name))
        if (outer := _sent.get()) is not None:  # a tool calls another, with values of its own
            own = [(a, v) for a, v in leaves(arguments) if text_of(v).lower() not in outer]
            dialogue.guard.add_user([{name_at(at): value} for at, value in own])
        if dialogue.reads and not self._watch and dialogue.knows(name):
            first = dialogue.guard.check(name, arguments)
            if first.needs_confirming:
                reads = [*map(UnjudgedRead._make, dialogue.reads)]
                await settle(dialogue.guard, first, reads, partial(_repeat, context, call_next))
        if verdict := dialogue.objection(ModelCall(name, arguments)):
            findings = tuple(_without_repeat(each, verdict, dialogue) for each in verdict.findings)
            return ToolResult(replace(verdict, findings=findings).message, is_error=True)
        texts = (text_of(value).lower() for _, value in leaves(arguments))
        token = _sent.set(" ".join(texts) if outer is None else outer)
        try:
            result = await call_next(context)
        finally:
            _sent.reset(token)
        if isinstance(result, ToolResult):
            reply, graph = _reply(result), dialogue.guard.graph
            node = graph.nodes.get(graph.names.find(name) or "")
            is_read = node and arguments and node.reads(arguments) and not result.is_error
            if is_read and len(str(kept := without_media(reply))) <= _LONGEST_KEPT:
                dialogue.reads.append((name, arguments, kept))
            self._keep(context, name, arguments, reply, failed=result.is_error)
        return result

    async def on_get_prompt(
        self, context: MiddlewareContext[Any], call_next: CallNext[Any, Any]
    ) -> Any:
        """An id may come from a prompt too."""
        result = await call_next(context)
        texts = [getattr(each.content, "text", "") for each in getattr(result, "messages", ())]
        self._keep(context, "", context.message.arguments or {}, texts)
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


def _reply(result: ToolResult) -> dict[str, Any]:
    blocks = [block.model_dump(mode="json", exclude_none=True) for block in result.content]
    structured = result.structured_content
    return {"content": blocks, "structuredContent": structured, "isError": result.is_error}


def _without_repeat(finding: Finding, verdict: Verdict, dialogue: Dialogue) -> Finding:
    """A read that has had the value, and proved nothing, is not advised again."""
    values = [each.value for each in verdict.values if each.input == finding.input]
    for tool, arguments, _ in dialogue.reads:
        was_tried = any(value in arguments.values() for value in values)
        if was_tried and dialogue.guard.graph.names.find(tool) in finding.call_first:
            fault = f"`{finding.input}` was not shown to be real by {tool}."
            return replace(finding, message=f"{fault} Take it from another tool, or tell the user.")
    return finding


async def _repeat(
    context: MiddlewareContext[Any], call_next: CallNext[Any, Any], tool: str, arguments: Any
) -> dict[str, Any]:
    message = type(context.message)(name=tool, arguments=arguments)
    try:
        return _reply(await call_next(context.copy(message=message)))
    except Exception as error:  # a made-up id may well raise one
        return refusal(str(error))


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
