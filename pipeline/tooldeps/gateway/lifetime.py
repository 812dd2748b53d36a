"""Running a gateway until its client leaves or it is told to stop."""

import asyncio
import signal
import sys
from collections.abc import Callable, Coroutine
from contextlib import redirect_stdout
from dataclasses import replace
from typing import Any

from mcp.server.stdio import stdio_server

from tooldeps.clients.mcp_connection import split_url
from tooldeps.gateway.core import Gateway
from tooldeps.gateway.entry import HOST, url_at
from tooldeps.gateway.frontend import GatewayServer
from tooldeps.gateway.pipes import claim_pipes
from tooldeps.gateway.settings import Settings
from tooldeps.gateway.sources import read_gateway_sources


def run_on_stdio(settings: Settings) -> None:
    with redirect_stdout(sys.stderr):  # a Python source may print as it is imported
        gateway = Gateway(settings, read_gateway_sources(settings))

    async def serve() -> None:
        server = GatewayServer(gateway)
        async with stdio_server(*claim_pipes()) as (reading, writing):
            with redirect_stdout(sys.stderr):
                await server.run(reading, writing, server.create_initialization_options())

    asyncio.run(_until_stopped(gateway, serve))


def run_on_http(settings: Settings, port: int, announce: Callable[[str], None]) -> None:
    from tooldeps.gateway.listener import listen_on, read_tokens, serve_http

    tokens = read_tokens()
    with listen_on(port) as listener:
        port = listener.getsockname()[1]
        sources = read_gateway_sources(settings)
        own = {(host, port) for host in (HOST, "localhost")}
        places = ((each, split_url(each.url)) for each in sources.servers)
        others = [each for each, url in places if (url.hostname, url.port) not in own]
        gateway = Gateway(settings, replace(sources, servers=others))

        async def serve() -> None:
            announce(url_at(port))
            await serve_http(gateway, listener, tokens)

        asyncio.run(_until_stopped(gateway, serve))


async def _until_stopped(gateway: Gateway, serve: Callable[[], Coroutine[Any, Any, None]]) -> None:
    loop = asyncio.get_running_loop()
    stop: asyncio.Future[int] = loop.create_future()

    def note(number: int) -> None:
        if not stop.done():
            stop.set_result(number)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: loop.call_soon_threadsafe(note, received))
    async with gateway.opened():
        serving = asyncio.create_task(serve())
        ends: list[asyncio.Future[Any]] = [serving, stop]
        await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
    if stop.done():
        # A thread that waits on stdio cannot be cancelled, so the signal now has its usual effect.
        signal.signal(stop.result(), signal.SIG_DFL)
        signal.raise_signal(stop.result())
    await serving
