"""The gateway itself: it holds the sources and their graph, and routes each call."""

import asyncio
import logging
import math
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from functools import partial

from mcp import MCPError, types
from mcp.shared.subscriptions import ServerEvent, ToolsListChanged

from tooldeps.catalog import Tool
from tooldeps.errors import TooldepsError
from tooldeps.gateway import search_mode
from tooldeps.gateway.caller import Caller
from tooldeps.gateway.channel import Audience
from tooldeps.gateway.fleet import Fleet
from tooldeps.gateway.gatekeeper import Gatekeeper
from tooldeps.gateway.inbox import Prompt, receiving
from tooldeps.gateway.invoked import invoke
from tooldeps.gateway.notices import Notices
from tooldeps.gateway.recording import Recording
from tooldeps.gateway.resources import Resources
from tooldeps.gateway.settings import Settings
from tooldeps.gateway.sources import GatewaySources
from tooldeps.gateway.toolset import Toolset
from tooldeps.gateway.verdict_log import VerdictLog
from tooldeps.gateway.wire import Json, needs_input, refusal, text_result
from tooldeps.invokers.router import open_router
from tooldeps.invokers.seam import Call, Invoker
from tooldeps.invokers.wrappers import guarded
from tooldeps.support.concurrency import in_thread
from tooldeps.support.loose import as_dict

_STAND_INS = {tool["name"] for tool in search_mode.TOOLS}
_INSTRUCTIONS = "Take every id from the user or from a tool's result. A made-up id is refused."

logger = logging.getLogger(__name__)


class Gateway:
    _invoker: Invoker

    def __init__(self, settings: Settings, sources: GatewaySources) -> None:
        self.settings = settings
        self.notices = Notices()
        self.fleet = Fleet(sources.servers, self._heard, settings.wait)
        self.resources = Resources(self.fleet)
        self.gatekeeper = Gatekeeper(watch_only=settings.watch_only)
        self._log = VerdictLog(settings.log, every_call=settings.log_all)
        self._sources = sources
        self._recording = Recording(settings.record) if settings.record else None
        self._told: set[str] = set()
        self._build_fault = ""
        self._is_outdated = bool(sources.servers)
        self._starting: asyncio.Task[None] | None = None
        self._building: asyncio.Task[None] | None = None
        # Built here, so that bad rules or a bad allowlist stop the command.
        self.toolset = Toolset(sources.readings, (), settings)
        if not sources.servers:
            self._tell(self.toolset.notes)

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        wiring = replace(self.settings.wiring, sources=self._sources.other_sources)
        async with AsyncExitStack() as stack:
            tools = [tool for reading in self._sources.readings for tool in reading.tools]
            try:
                router = await stack.enter_async_context(open_router(replace(wiring, needed=tools)))
            except TooldepsError as error:  # the tools can still be listed and searched
                # A fault in the options for an HTTP API is raised again, and stops the command.
                wiring = replace(wiring, needed=[t for t in tools if t.method and wiring.base_url])
                router = await stack.enter_async_context(open_router(wiring))
                self._tell([str(error)])
            # A call takes as long as it takes: the client can cancel it.
            self._invoker = guarded(router, math.inf)
            await stack.enter_async_context(receiving(self._hear, logger.warning))
            stack.push_async_callback(self.fleet.close)
            if self._recording:  # it ends first, since a client may not wait for slow servers
                await stack.enter_async_context(self._recording.running())
            yield

    def start(self, audience: Audience) -> None:
        async def come_up() -> None:
            await self.fleet.gathered()
            await self._rebuild()
            if self.toolset.is_searched:
                in_thread(partial(search_mode.prepare, self.toolset, self.settings.search_model))

        self.fleet.start(audience)
        self._starting = asyncio.create_task(come_up())

    @property
    def has_begun(self) -> bool:
        return self._starting is not None

    async def started(self, within: float | None = None) -> None:
        if self._starting and not self._starting.done():
            await asyncio.wait([self._starting], timeout=within)

    @property
    def instructions(self) -> str:
        own = search_mode.INSTRUCTIONS if self.toolset.is_searched else _INSTRUCTIONS
        if self.toolset.is_searched:
            kits = sorted({node.toolkit for node in self.toolset.graph.nodes.values()})
            own += f" There are {len(self.toolset.names)} tools, from {', '.join(kits)}."
        theirs = (
            f"## {each.name}\n{each.instructions}" for each in self.fleet if each.instructions
        )
        # A client keeps these words, so a server that is only late goes unmentioned.
        faults = (each.fault for each in self.fleet if each.fault)
        return "\n\n".join([own, *faults, *theirs])

    async def list_tools(self) -> list[Json]:
        await self._bring_up_to_date()
        faults = "\n".join(filter(None, [self._build_fault, *self.fleet.faults]))
        if faults and not self.toolset.names:
            raise MCPError(types.INTERNAL_ERROR, faults)
        return search_mode.TOOLS if self.toolset.is_searched else self.toolset.definitions

    async def call_tool(self, params: Json, caller: Caller) -> Json:
        name, given = params["name"], as_dict(params.get("arguments"))
        # In auto mode a client may hold the list of either mode.
        is_own = not self.toolset.is_searched and self.toolset.find(name)
        if name in _STAND_INS and self.settings.mode != "all" and not is_own:
            try:
                return await self._call_stand_in(name, given, params, caller)
            except TooldepsError as error:
                return refusal(str(error))
        tool = None if self.settings.mode == "search" else await self._find(name)
        if tool is None:
            self._log.note_refusal(caller.client, name, "unknown-tool")
            is_searched = self.toolset.is_searched
            message = search_mode.INSTRUCTIONS if is_searched else self._why_not(name)
            raise MCPError(types.INVALID_PARAMS, f"Unknown tool. {message}")
        return await self._call(tool, given, params, caller)

    async def _call_stand_in(self, name: str, given: Json, params: Json, caller: Caller) -> Json:
        if name == search_mode.SEARCH and any(each.needs_sign_in for each in self.fleet):
            await self._bring_up_to_date()
        toolset, faults, model = self.toolset, self.fleet.faults, self.settings.search_model
        if name == search_mode.SEARCH:
            return text_result(
                await in_thread(lambda: search_mode.search_tools(toolset, given, faults, model))
            )
        if name == search_mode.NEEDS:
            return text_result(search_mode.tool_needs(toolset, given))
        wanted, arguments = search_mode.inner_call(name, given)
        if (tool := await self._find(wanted)) is None:
            self._log.note_refusal(caller.client, wanted, "unknown-tool")
            return refusal(self._why_not(wanted))
        node = self.toolset.graph.nodes[tool.slug]
        if name == search_mode.CALL_READ and not node.reads(arguments):
            self._log.note_refusal(caller.client, tool.slug, "not-sent")
            return refusal(
                f"{wanted} was not called: it may change something. Use {search_mode.CALL_WRITE}."
            )
        return await self._call(tool, arguments, params, caller)

    async def _call(self, tool: Tool, arguments: Json, params: Json, caller: Caller) -> Json:
        toolset = self.toolset

        async def read(slug: str, given: Json) -> Json:
            try:
                return await self._send(toolset, toolset.graph.tools[slug], given, {}, caller)
            except (MCPError, TooldepsError) as error:
                return refusal(str(error))

        ruling = await self.gatekeeper.ruling(toolset.graph, tool.slug, arguments, caller, read)
        with self._log.recording(ruling, caller.client, tool) as entry:
            if ruling.objection:
                entry["outcome"] = "not-sent"
                return refusal(toolset.respelt(ruling.objection))
            try:
                result = await self._send(toolset, tool, arguments, params, caller)
            except TooldepsError as error:
                return refusal(str(error))
            entry["outcome"] = "failed" if result.get("isError") else "success"
            entry["outcome"] = "asked" if needs_input(result) else entry["outcome"]
        if not needs_input(result):
            self.gatekeeper.learn(toolset.graph, tool.slug, arguments, result, caller)
            if self._recording:
                self._recording.add_call(toolset.graph, tool.slug, arguments, result)
        return result

    async def _send(
        self, toolset: Toolset, tool: Tool, arguments: Json, params: Json, caller: Caller
    ) -> Json:
        reads = toolset.graph.nodes[tool.slug].reads(arguments)
        if toolset.record(tool) is None:
            return await invoke(self._invoker, Call(tool, arguments, writes=not reads), caller)
        upstream = self.fleet.upstreams[tool.call["server"]]
        sent = params | {"name": tool.local_name, "arguments": arguments}
        # To be sent again, a call needs the server's own word too, and not only its verb.
        harmless = reads and bool(tool.read_only)
        result = await upstream.request("tools/call", sent, caller, harmless=harmless)
        self.resources.note_links(result, upstream)
        return result

    async def _find(self, name: str) -> Tool | None:
        if self.toolset.find(name) is None:
            await self._bring_up_to_date()
        return self.toolset.find(name)

    def _why_not(self, name: str) -> str:
        return "\n".join([self.toolset.why_not(name), *self.fleet.faults])

    async def _bring_up_to_date(self) -> None:
        if self._starting and not self._starting.done():
            await self.started()
        else:
            await self.fleet.refresh("tools")
        if self._building:
            await asyncio.wait([self._building], timeout=self.settings.wait)

    def _hear(self, prompt: Prompt) -> bool:
        is_ours = self.gatekeeper.hear(prompt, over_http=self.settings.over_http)
        if is_ours and self._recording:
            self._recording.add_user(prompt.text)
        return is_ours

    async def _heard(self, event: ServerEvent) -> None:
        if not isinstance(event, ToolsListChanged):
            await self.notices.publish(event)
            return
        self._is_outdated = True
        has_started = self._starting is not None and self._starting.done()
        if has_started and (self._building is None or self._building.done()):
            self._building = asyncio.create_task(self._rebuild(announce=True))

    async def _rebuild(self, *, announce: bool = False) -> None:
        """Calls go on with the old graph while a thread builds the new one."""
        while self._is_outdated:
            self._is_outdated = False
            try:
                self.toolset = await in_thread(self._build)
            except TooldepsError as error:
                self._build_fault = f"The graph could not be built: {error}"
                self._tell([self._build_fault])
                continue
            self._build_fault = ""
            self._tell(self.toolset.notes)
            if announce:
                await self.notices.publish(ToolsListChanged())

    def _build(self) -> Toolset:
        self.fleet.remember()
        listed = [(each.server, tools) for each in self.fleet if (tools := each.lists.get("tools"))]
        return Toolset(self._sources.readings, listed, self.settings, self.toolset)

    def _tell(self, notes: list[str]) -> None:
        for note in notes:
            if note not in self._told:
                logger.warning("%s", note)
        self._told.update(notes)
