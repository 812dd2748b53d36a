"""Sends change notifications to clients of both protocol revisions."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field

from mcp import MCPError, types
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler
from mcp.shared.subscriptions import ResourceUpdated, ServerEvent, event_to_notification

from tooldeps.gateway.caller import Context
from tooldeps.gateway.upstream import UnavailableError, Upstream

Watch = Callable[[str], Awaitable[Upstream]]


@dataclass(slots=True)
class Session:
    """What an old client has asked for."""

    log_level: str | None = None
    watched: dict[str, Upstream] = field(default_factory=dict)


class Notices:
    def __init__(self) -> None:
        self._bus = InMemorySubscriptionBus()
        self._listen = ListenHandler(self._bus)
        self.publish = self._bus.publish
        self.sessions: dict[str, Session] = {}

    async def stream(
        self, context: Context, params: types.SubscriptionsListenRequestParams, watch: Watch
    ) -> types.SubscriptionsListenResult:
        with ExitStack() as stack:
            for uri in params.notifications.resource_subscriptions or ():
                with suppress(MCPError, UnavailableError):  # such a subscription never fires
                    stack.callback((await watch(uri)).unwatch, uri)
            return await self._listen(context, params)

    async def attend(self, context: Context, client: str) -> None:
        """Serve an old client until its connection ends, which cancels this."""
        session = self.sessions.setdefault(client, Session())
        pending: dict[ServerEvent, None] = {}
        has_news = asyncio.Event()

        def note(event: ServerEvent) -> None:
            if not isinstance(event, ResourceUpdated) or event.uri in session.watched:
                pending[event] = None
                has_news.set()

        unsubscribe = self._bus.subscribe(note)
        try:
            while await has_news.wait():
                has_news.clear()
                for event in list(pending):
                    del pending[event]
                    await context.session.send_notification(event_to_notification(event, {}))
        finally:
            unsubscribe()
            self.sessions.pop(client, None)
            for uri, upstream in session.watched.items():
                upstream.unwatch(uri)
