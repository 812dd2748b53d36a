"""One server behind the gateway, kept open and started again when it stops."""

import asyncio
import contextvars
import logging
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress

from mcp import MCPError, types
from mcp.client.oauth import OAuthError
from mcp.shared.subscriptions import (
    PromptsListChanged,
    ResourcesListChanged,
    ServerEvent,
    ToolsListChanged,
)

from tooldeps.clients.mcp_connection import McpServer, SignInNeededError
from tooldeps.clients.mcp_session import Kind, NoReplyError
from tooldeps.errors import TooldepsError, describe
from tooldeps.gateway.caller import Caller
from tooldeps.gateway.channel import Audience, Channel
from tooldeps.gateway.listings import list_all
from tooldeps.gateway.wire import Json

_RESTART_DELAYS = (0.2, 1, 3, 10, 30)  # after these, it is started only when it is needed
_HEALTHY_SECONDS = 30
_LAST_WORDS_SECONDS = 3
_UNSENT = "Nothing was done; tell the user."
_UNSURE = "The call may have taken effect, and was not sent again: check before you repeat it."

logger = logging.getLogger(__name__)


class UnavailableError(TooldepsError):
    """A server gave no answer. The message says whether the call may have reached it."""


class Upstream:
    def __init__(
        self, server: McpServer, publish: Callable[[ServerEvent], Awaitable[None]]
    ) -> None:
        self.server = server
        self.name = server.name
        self.lists: dict[Kind, list[Json]] = {}  # as last heard, which outlives a connection
        self.instructions = ""
        self.fault = ""  # why it is down
        self.needs_sign_in = False
        self.tried = asyncio.Event()  # the first attempt to connect is over
        self._publish = publish
        self._channel: Channel | None = None
        self._wanted = asyncio.Event()
        self._attempted = asyncio.Event()
        self._closed = asyncio.Event()
        self._watched: Counter[str] = Counter()
        self._listing: dict[Kind, asyncio.Task[None]] = {}
        self._stale: set[Kind] = set()

    @property
    def channel(self) -> Channel | None:
        is_open = self._channel and not self._channel.session.lost.is_set()
        return self._channel if is_open else None

    async def run(self, audience: Audience) -> None:
        delays = iter(_RESTART_DELAYS)
        while True:
            began = time.monotonic()
            try:
                await self._hold(Channel(self.server, audience, self._heard))
            except Exception as error:
                fault = str(error)
                if not isinstance(error, TooldepsError):
                    fault = self.server.redact(f"MCP server {self.name!r}: {describe(error)}")
                if fault != self.fault:
                    logger.warning("%s", fault)
                self.fault, self.needs_sign_in = fault, isinstance(error, SignInNeededError)
            if self._channel is None:
                self._conclude()
            elif time.monotonic() - began > _HEALTHY_SECONDS:
                delays = iter(_RESTART_DELAYS)
            self._channel = None
            self._closed.set()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._wanted.wait(), next(delays, None))

    async def request(self, method: str, params: Json, caller: Caller, *, harmless: bool) -> Json:
        """Only what is `harmless`, or provably never left, is sent again, and only once."""
        may_resend = True
        while True:
            channel = await self._connected()
            closed = self._closed
            try:
                return await channel.request(method, params, caller, writes=not harmless)
            except NoReplyError as error:
                cause, may_have_arrived = (
                    f"MCP server {self.name!r}: {error}",
                    error.may_have_arrived,
                )
            is_lost = channel.session.lost.is_set()
            if is_lost:
                with suppress(TimeoutError):
                    await asyncio.wait_for(closed.wait(), _LAST_WORDS_SECONDS)
            cause = ((is_lost and self.fault) or cause).rstrip(".")
            if may_have_arrived and not harmless:
                raise UnavailableError(f"{cause}. {_UNSURE}")
            if not (may_resend and (is_lost or may_have_arrived)):
                raise UnavailableError(cause if may_have_arrived else f"{cause}. {_UNSENT}")
            may_resend = False

    def refresh(self, kind: Kind) -> asyncio.Task[None]:
        """List again. A server that is down keeps its last list, and is started again."""
        self._stale.add(kind)
        if kind not in self._listing or self._listing[kind].done():
            self._listing[kind] = asyncio.create_task(
                self._list_again(kind), context=contextvars.Context()
            )
        return self._listing[kind]

    async def watch(self, uri: str) -> None:
        await (await self._connected()).watch(uri)
        self._watched[uri] += 1

    def unwatch(self, uri: str) -> None:
        self._watched -= Counter([uri])
        if uri not in self._watched and self.channel:
            self.channel.unwatch(uri)

    async def _hold(self, channel: Channel) -> None:
        self._closed = asyncio.Event()
        async with channel.opened():
            async with asyncio.timeout(self.server.timeout):
                tools = await list_all(channel.session, "tools")
            self.instructions = channel.session.client.instructions or ""
            self._channel, self.fault, self.needs_sign_in = channel, "", False
            await self._keep("tools", tools)
            self._conclude()
            for kind in {"prompts", *self.lists} - ({"tools"} - self._stale):
                self.refresh(kind)
            for uri in list(self._watched):
                with suppress(MCPError):
                    await channel.watch(uri)
            await channel.session.lost.wait()
            # Raised in here, it gains the server's last words.
            raise MCPError(types.CONNECTION_CLOSED, "the connection closed")

    def _conclude(self) -> None:
        self._attempted.set()
        self._attempted = asyncio.Event()
        self._wanted.clear()
        self.tried.set()

    async def _connected(self) -> Channel:
        if not self.channel:
            self._wanted.set()
            await self._attempted.wait()
        if not self.channel:
            cause = self.fault or f"MCP server {self.name!r} has stopped"
            raise UnavailableError(f"{cause.rstrip('.')}. {_UNSENT}")
        return self.channel

    async def _heard(self, event: ServerEvent) -> None:
        if isinstance(event, ToolsListChanged):
            self.refresh("tools")
        elif isinstance(event, PromptsListChanged):
            self.refresh("prompts")
        else:
            await self._publish(event)

    async def _list_again(self, kind: Kind) -> None:
        if self.needs_sign_in:  # the user may have just done so, and nothing tells of that
            with suppress(UnavailableError):
                await self._connected()
        while kind in self._stale:
            if not (channel := self.channel):
                self._wanted.set()
                return
            self._stale.discard(kind)
            try:
                async with asyncio.timeout(self.server.timeout):
                    await self._keep(kind, await list_all(channel.session, kind))
            except (MCPError, OAuthError, TimeoutError) as error:
                cause = self.server.redact(describe(error))
                logger.warning("%s: its %s could not be listed: %s", self.name, kind, cause)

    async def _keep(self, kind: Kind, items: list[Json]) -> None:
        if kind == "tools":
            items = [tool for tool in items if self.server.offers(tool["name"])]
        before, self.lists[kind] = self.lists.get(kind), items
        if kind == "tools" and items != before:
            await self._publish(ToolsListChanged())
        elif kind == "prompts" and items != (before or []):
            await self._publish(PromptsListChanged())
        elif before is not None and items != before:
            await self._publish(ResourcesListChanged())
