"""One open connection to a server: requests out, and its questions and notices back."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any

from mcp import MCPError, types
from mcp.client.subscriptions import SubscriptionLost
from mcp.shared.exceptions import ConnectionClosedError
from mcp.shared.subscriptions import ServerEvent, ToolsListChanged, event_from_wire

from tooldeps.clients.mcp_connection import McpServer
from tooldeps.clients.mcp_session import AnyRequest, AnyResult, McpSession
from tooldeps.gateway.caller import Caller
from tooldeps.gateway.wire import Json, for_client, for_next_hop, needs_input

_POLL_SECONDS = 0.25
_LISTEN_AGAIN_SECONDS = 1
_LONGEST_PAUSE_SECONDS = 30
_PASSED_ON = ("notifications/message", "notifications/elicitation/complete")


@dataclass(slots=True)
class Audience:
    """Whom a connection serves. An old server is told once what its client can do."""

    capabilities: Json
    # On stdio, the one old client, which can be reached between calls too.
    only_client: asyncio.Future[Caller] | None = None


class Channel:
    def __init__(
        self,
        server: McpServer,
        audience: Audience,
        on_event: Callable[[ServerEvent], Awaitable[None]],
    ) -> None:
        self.session = McpSession[Caller](server)
        self._audience = audience
        self._on_event = on_event
        self._tasks: set[asyncio.Task[None]] = set()
        self._listening: dict[str | None, asyncio.Task[None]] = {}

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        options = self._callbacks()
        options |= {"middleware": [self._around], "message_handler": self._notified}
        async with self.session.opened(**options):
            try:
                if self.session.is_modern:
                    await self.watch(None)
                yield
            finally:
                for task in self._tasks:
                    task.cancel()

    async def request(self, method: str, params: Json, caller: Caller, *, writes: bool) -> Json:
        """A new server's questions go to a new client as they are, and are put to an old one."""

        async def exchange() -> Json:
            result = await self._send(method, params, caller)
            while needs_input(result) and not caller.is_modern:
                if not (questions := result.get("inputRequests") or {}):
                    await asyncio.sleep(_POLL_SECONDS)
                again = {"inputResponses": await caller.ask(questions)}
                again |= {key: result[key] for key in ("requestState",) if key in result}
                result = await self._send(method, params | again, caller)
            return for_next_hop(result)

        return await self.session.send(exchange, caller, writes=writes)

    async def watch(self, uri: str | None) -> None:
        """Hear of changes to one resource, or with None, to a new server's lists."""
        if not self.session.is_modern:
            await self._send("resources/subscribe", {"uri": uri})
        elif uri not in self._listening:
            has_begun = asyncio.Event()
            self._listening[uri] = self._start(self._listen(uri, has_begun))
            with suppress(TimeoutError):
                await asyncio.wait_for(has_begun.wait(), _LISTEN_AGAIN_SECONDS)

    def unwatch(self, uri: str) -> None:
        async def unsubscribe() -> None:
            with suppress(MCPError):
                await self._send("resources/unsubscribe", {"uri": uri})

        if not self.session.is_modern:
            self._start(unsubscribe())
        elif listening := self._listening.pop(uri, None):
            listening.cancel()

    async def _send(self, method: str, params: Json, caller: Caller | None = None) -> Json:
        progress = caller.progress if caller and caller.wants_progress else None
        request = AnyRequest(method=method, params=params)
        reply = await self.session.client.session.send_request(
            request, AnyResult, progress_callback=progress
        )
        return reply.fields

    def _start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def _listen(self, uri: str | None, has_begun: asyncio.Event) -> None:
        wanted: Json = {f"{kind}_list_changed": True for kind in ("tools", "prompts", "resources")}
        if uri is not None:
            wanted = {"resource_subscriptions": [uri]}
        with suppress(MCPError):  # it offers no notices
            pause = _LISTEN_AGAIN_SECONDS
            while True:
                with suppress(SubscriptionLost, ConnectionClosedError):
                    async with self.session.client.listen(**wanted) as events:
                        if has_begun.is_set() and uri is None:  # a restart may have changed them
                            await self._on_event(ToolsListChanged())
                        has_begun.set()
                        pause = _LISTEN_AGAIN_SECONDS
                        async for _ in events:
                            pass  # `_notified` has each of them too
                await asyncio.sleep(pause)
                pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)
        has_begun.set()

    async def _around(self, message: Any, send: Callable[[Any], Awaitable[Json]]) -> Json:
        caller = self.session.sender
        if caller and types.PROTOCOL_VERSION_META_KEY in message.meta:
            entries = {
                types.CLIENT_CAPABILITIES_META_KEY: caller.capabilities,
                types.LOG_LEVEL_META_KEY: caller.log_level or None,
            }
            message = message.with_meta(entries)
        reply = await send(message)
        # The SDK refuses a whole reply for one part that its revision does not allow.
        if message.method == "tools/call" and not self.session.is_modern:
            return for_client(reply, is_modern=False)
        return reply

    async def _notified(self, notice: Any) -> None:
        if isinstance(notice, Exception):
            return
        params = _fields(notice.params)
        if event := event_from_wire(notice.method, params):
            await self._on_event(event)
        elif notice.method in _PASSED_ON:
            only = self._audience.only_client
            if caller := self._addressee() or (only.result() if only and only.done() else None):
                await caller.notify(notice.method, params)

    def _callbacks(self) -> Json:
        def asking(method: str, answer: Any) -> Callable[..., Awaitable[Any]]:
            async def ask(_: object, params: Any = None) -> Any:
                caller = None if method == "roots/list" else self._addressee()
                if caller is None and self._audience.only_client:
                    caller = await asyncio.shield(self._audience.only_client)
                if caller is None:
                    reason = "The gateway cannot tell which client this is for. Call again."
                    raise MCPError(types.INVALID_REQUEST, reason)
                return answer.model_validate(await caller.ask_one(method, _fields(params)))

            return ask

        can = self._audience.capabilities
        options: Json = {}
        if "elicitation" in can:
            options["elicitation_callback"] = asking("elicitation/create", types.ElicitResult)
            options["elicitation_capabilities"] = types.ElicitationCapability(**can["elicitation"])
        if "sampling" in can:
            answer = types.CreateMessageResultWithTools
            options["sampling_callback"] = asking("sampling/createMessage", answer)
            options["sampling_capabilities"] = types.SamplingCapability(**can["sampling"])
        if "roots" in can and self._audience.only_client:
            options["list_roots_callback"] = asking("roots/list", types.ListRootsResult)
        return options

    def _addressee(self) -> Caller | None:
        """Over stdio, a message does not say which call it is about. None goes to a stranger."""
        callers = self.session.origins()
        if len({each.client for each in callers}) != 1:
            return None
        return min(reversed(callers), key=lambda each: each.asking.done())


def _fields(params: Any) -> Json:
    if params is None:
        return {}
    return for_next_hop(params.model_dump(by_alias=True, mode="json", exclude_none=True))
