"""The gateway as an MCP server, for clients of the old and the new protocol revisions."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from importlib.metadata import version
from typing import Any, cast

from mcp import MCPError, types
from mcp.server.context import CallNext, HandlerResult
from mcp.server.lowlevel.server import NotificationOptions, Server
from mcp.server.models import InitializationOptions

from tooldeps.clients.mcp_session import LIST_METHODS
from tooldeps.errors import TooldepsError
from tooldeps.gateway.caller import Caller, Context, WaitingRoom
from tooldeps.gateway.channel import Audience
from tooldeps.gateway.core import Gateway
from tooldeps.gateway.listings import for_old_clients
from tooldeps.gateway.notices import Session
from tooldeps.gateway.wire import AnyNotification, Json, for_client, for_next_hop, uncached
from tooldeps.support.loose import as_dict, as_list

Work = Callable[[Json, Caller], Coroutine[Any, Any, Json]]

_KINDS = {method: kind for kind, method in LIST_METHODS.items()}
_GREETING_SECONDS = 6  # some clients give up on a server after ten


class GatewayServer(Server[Any]):
    """`identify` says which client a request is from. Without it there is only one."""

    def __init__(self, gateway: Gateway, identify: Callable[[Context], str] | None = None) -> None:
        super().__init__(
            "tooldeps", version=version("tooldeps"), get_tool_input_schema=self._input_schema
        )
        self._gateway = gateway
        self._identify = identify or (lambda _: "stdio")
        self._waiting = WaitingRoom()
        self._only_client: asyncio.Future[Caller] = asyncio.get_running_loop().create_future()
        self.middleware[:] = [self._greet]
        if identify:
            gateway.start(Audience({"elicitation": {"form": {}, "url": {}}, "sampling": {}}))
        relayed: dict[str, Work] = {
            **dict.fromkeys(_KINDS, self._list),
            "tools/call": gateway.call_tool,
            "prompts/get": self._get_prompt,
            "resources/read": self._read_resource,
            "resources/subscribe": self._subscribe,
            "resources/unsubscribe": self._unsubscribe,
            "completion/complete": gateway.resources.complete,
            "logging/setLevel": self._set_log_level,
        }
        for method, work in relayed.items():
            self.add_request_handler(method, types.RequestParams, self._handler(work))
        listen = types.SubscriptionsListenRequestParams
        self.add_request_handler("subscriptions/listen", listen, self._listen)
        plain = types.NotificationParams
        self.add_notification_handler("notifications/initialized", plain, self._attend)
        self.add_notification_handler("notifications/roots/list_changed", plain, self._pass_on)

    def create_initialization_options(self, *_: Any, **__: Any) -> InitializationOptions:
        return super().create_initialization_options(NotificationOptions(True, True, True))

    async def _greet(self, ctx: Context, call_next: CallNext) -> HandlerResult:
        """On stdio the servers start now, and are told what this very client can do."""
        gateway = self._gateway
        if not gateway.has_begun:
            caller = self._caller(ctx)
            declared = as_dict((ctx.params or {}).get("capabilities")) or caller.capabilities
            can = {name: as_dict(value) for name, value in declared.items() if value is not None}
            gateway.start(Audience(can, None if caller.is_modern else self._only_client))
        if ctx.method not in ("initialize", "server/discover"):
            return await call_next(ctx)
        await gateway.started(within=_GREETING_SECONDS)
        return {**as_dict(await call_next(ctx)), "instructions": gateway.instructions}

    def _handler(self, work: Work) -> Callable[[Context, Any], Coroutine[Any, Any, Json]]:
        async def handle(context: Context, _: Any) -> Json:
            caller, params = self._caller(context), for_next_hop(context.params or {})

            async def when_started(caller: Caller) -> Json:
                await self._gateway.started()
                return await work(params, caller)

            try:
                result = await self._waiting.serve(caller, when_started)
            except TooldepsError as error:
                raise MCPError(types.INTERNAL_ERROR, str(error)) from None
            return for_client(result, is_modern=caller.is_modern)

        return handle

    def _caller(self, context: Context) -> Caller:
        client = self._identify(context)
        session = self._gateway.notices.sessions.get(client)
        return Caller(context, client, session.log_level if session else None)

    def _session(self, caller: Caller) -> Session:
        return self._gateway.notices.sessions.setdefault(caller.client, Session())

    def _input_schema(self, name: str) -> Json | None:
        """For the arguments that new clients repeat in HTTP headers."""
        toolset = self._gateway.toolset
        tool = None if toolset.is_searched else toolset.find(name)
        return (toolset.record(tool) or {}).get("inputSchema") if tool else None

    async def _list(self, _: Json, caller: Caller) -> Json:
        kind = _KINDS[caller.context.method]
        if kind != "tools":
            return uncached({kind: await self._gateway.resources.listing(kind)})
        tools = await self._gateway.list_tools()
        return uncached({kind: tools if caller.is_modern else list(map(for_old_clients, tools))})

    async def _get_prompt(self, params: Json, caller: Caller) -> Json:
        result = await self._gateway.resources.get_prompt(params, caller)
        contents = [as_dict(message.get("content")) for message in result.get("messages", ())]
        self._learn([as_dict(each.get("resource", each)) for each in contents], caller)
        return result

    async def _read_resource(self, params: Json, caller: Caller) -> Json:
        result = await self._gateway.resources.read(params, caller)
        self._learn(as_list(result.get("contents")), caller)
        return uncached(result)

    def _learn(self, contents: list[Json], caller: Caller) -> None:
        """Resources and prompts are what a person attaches to a conversation."""
        parts = [each[key] for each in contents for key in ("uri", "text") if key in each]
        self._gateway.gatekeeper.hear_from(self._gateway.toolset.graph, parts, caller)

    async def _subscribe(self, params: Json, caller: Caller) -> Json:
        watched = self._session(caller).watched
        if params["uri"] not in watched:
            watched[params["uri"]] = await self._gateway.resources.watch(params["uri"])
        return {}

    async def _unsubscribe(self, params: Json, caller: Caller) -> Json:
        if upstream := self._session(caller).watched.pop(params["uri"], None):
            upstream.unwatch(params["uri"])
        return {}

    async def _set_log_level(self, params: Json, caller: Caller) -> Json:
        self._session(caller).log_level = params["level"]
        return {}

    async def _listen(self, context: Context, params: Any) -> types.SubscriptionsListenResult:
        await self._gateway.started()
        return await self._gateway.notices.stream(context, params, self._gateway.resources.watch)

    async def _attend(self, context: Context, _: Any) -> None:
        caller = self._caller(context)
        if not self._only_client.done():
            self._only_client.set_result(caller)
        try:
            await self._gateway.notices.attend(context, caller.client)
        except asyncio.CancelledError:  # the session is over, and its id is never used again
            self._gateway.gatekeeper.forget(caller.client)
            raise

    async def _pass_on(self, context: Context, _: Any) -> None:
        notice = cast(Any, AnyNotification(method=context.method, params={}))
        for upstream in self._gateway.fleet:
            if upstream.channel and not upstream.channel.session.is_modern:
                with suppress(MCPError):
                    await upstream.channel.session.client.session.send_notification(notice)
