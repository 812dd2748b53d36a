"""All the servers behind the gateway, none of which may hold up the others."""

import asyncio
import contextvars
import dataclasses
import logging
import os
import sys
from collections.abc import Awaitable, Callable, Iterable, Iterator
from pathlib import Path

from mcp.shared.subscriptions import ServerEvent

from tooldeps.clients.mcp_connection import McpServer
from tooldeps.clients.mcp_session import Kind
from tooldeps.errors import TooldepsError
from tooldeps.gateway.channel import Audience
from tooldeps.gateway.upstream import Upstream
from tooldeps.storage.cache import JsonCache, content_key

ANCESTORS_VARIABLE = "TOOLDEPS_GATEWAY_ANCESTORS"

_SUPERVISOR = Path(__file__).with_name("supervisor.py")
_CACHE_SECTION = "gateway-tools-1"
_PATIENCE_FOR_THE_FIRST = 4  # times the usual wait: with no server up, there is nothing to list
_PATIENCE_IF_KNOWN = 0.4  # and where an earlier listing can stand in

logger = logging.getLogger(__name__)


class Fleet:
    def __init__(
        self,
        servers: Iterable[McpServer],
        publish: Callable[[ServerEvent], Awaitable[None]],
        wait: float,
    ) -> None:
        self._keys = {server.name: _key_of(server) for server in servers}
        ancestors = os.environ.get(ANCESTORS_VARIABLE, "").split()
        if not set(ancestors).isdisjoint(self._keys.values()):
            raise TooldepsError(
                "This gateway was started by one that fronts the same servers. "
                "Take the gateway's own entry out of the config that it fronts."
            )
        self.upstreams = {
            server.name: Upstream(
                _supervised(server, [*ancestors, self._keys[server.name]]), publish
            )
            for server in servers
        }
        self._wait = wait
        self._running: list[asyncio.Task[None]] = []
        self._recall()

    def __iter__(self) -> Iterator[Upstream]:
        return iter(self.upstreams.values())

    @property
    def faults(self) -> list[str]:
        """A sentence for each server whose tools are missing or cannot be called."""
        return [
            upstream.fault or f"MCP server {upstream.name!r} is still starting"
            for upstream in self
            if not upstream.channel and (upstream.fault or "tools" not in upstream.lists)
        ]

    def start(self, audience: Audience) -> None:
        self._running = [
            asyncio.create_task(upstream.run(audience), context=contextvars.Context())
            for upstream in self
        ]

    async def close(self) -> None:
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)

    async def gathered(self) -> None:
        """Wait for the servers to come up, until none has for a while."""
        late = {asyncio.create_task(each.tried.wait()): each for each in self}
        try:
            while late:
                wait = self._wait
                if all("tools" in upstream.lists for upstream in late.values()):
                    wait *= _PATIENCE_IF_KNOWN
                elif not any(upstream.channel for upstream in self):
                    wait *= _PATIENCE_FOR_THE_FIRST
                done, _ = await asyncio.wait(late, timeout=wait, return_when="FIRST_COMPLETED")
                if not done:
                    break
                late = {task: upstream for task, upstream in late.items() if task not in done}
        finally:
            for task in late:
                task.cancel()

    async def refresh(self, kind: Kind) -> None:
        """Many servers change their lists and tell nobody."""
        is_known = all(kind in upstream.lists for upstream in self if upstream.channel)
        if listings := [upstream.refresh(kind) for upstream in self]:
            await asyncio.wait(
                listings, timeout=self._wait * (_PATIENCE_IF_KNOWN if is_known else 1)
            )

    def remember(self) -> None:
        try:
            with JsonCache(_CACHE_SECTION) as cache:
                for upstream in self:
                    if upstream.channel:
                        listed = [upstream.lists["tools"], upstream.instructions]
                        cache.set(self._keys[upstream.name], listed)
        except TooldepsError as error:
            logger.warning("%s", error)

    def _recall(self) -> None:
        try:
            with JsonCache(_CACHE_SECTION) as cache:
                for upstream in self:
                    if listed := cache.get(self._keys[upstream.name]):
                        upstream.lists["tools"], upstream.instructions = listed
        except TooldepsError as error:
            logger.warning("%s", error)


def _key_of(server: McpServer) -> str:
    return content_key([str(Path.cwd()), *map(str, dataclasses.astuple(server))])


def _supervised(server: McpServer, ancestors: list[str]) -> McpServer:
    if not server.command:
        return server
    # On Windows the SDK puts a server in a job, which ends with the gateway.
    supervisor = (
        () if os.name == "nt" else (sys.executable, "-IS", str(_SUPERVISOR), str(os.getpid()))
    )
    env = {**server.env, ANCESTORS_VARIABLE: " ".join(ancestors)}
    return dataclasses.replace(server, command=(*supervisor, *server.command), env=env)
