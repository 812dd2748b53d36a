"""Serves the gateway over HTTP, on loopback, checking the Origin and a bearer token."""

import hmac
import os
import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import uvicorn
from mcp.server.transport_security import TransportSecurityMiddleware, TransportSecuritySettings
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from tooldeps.errors import TooldepsError
from tooldeps.gateway.caller import Context
from tooldeps.gateway.core import Gateway
from tooldeps.gateway.entry import CLIENT_HEADER, HOST, TOKEN_VARIABLE
from tooldeps.gateway.frontend import GatewayServer
from tooldeps.support.loose import as_dict

SHORTEST_TOKEN = 16
MAX_REQUEST_BYTES = 32 * 2**20

_HOSTS = ("127.0.0.1:*", "localhost:*", "[::1]:*")
_SECURITY = TransportSecuritySettings(
    allowed_hosts=list(_HOSTS), allowed_origins=[f"http://{host}" for host in _HOSTS]
)
# Longer than clients keep an idle connection, or a call could be sent just as it closes.
_KEEP_ALIVE_SECONDS = 620
_TOKEN_NUMBER = "tooldeps.token"


def read_tokens() -> list[bytes]:
    tokens = os.environ.get(TOKEN_VARIABLE, "").replace(",", " ").split()
    if not tokens or min(map(len, tokens)) < SHORTEST_TOKEN:
        raise TooldepsError(
            f"--http needs a token of at least {SHORTEST_TOKEN} characters in ${TOKEN_VARIABLE}. "
            f"To make one: export {TOKEN_VARIABLE}=$(openssl rand -hex 24)"
        )
    return [os.fsencode(token) for token in tokens]


def listen_on(port: int) -> socket.socket:
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise TooldepsError(
            f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}"
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # each connection inherits it
    return listener


async def serve_http(gateway: Gateway, listener: socket.socket, tokens: Sequence[bytes]) -> None:
    app = GatewayServer(gateway, _client_of).streamable_http_app(
        transport_security=_SECURITY, max_request_body_size=MAX_REQUEST_BYTES
    )
    config = uvicorn.Config(
        _admitting(app, tokens),
        log_config=None,
        access_log=False,
        proxy_headers=False,
        ws="none",
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
    )
    await _Uvicorn(config).serve([listener])


class _Uvicorn(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The gateway handles them: uvicorn would wait for streams that never end."""
        yield


def _admitting(app: ASGIApp, tokens: Sequence[bytes]) -> ASGIApp:
    origins = TransportSecurityMiddleware(_SECURITY)

    async def admit(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await app(scope, receive, send)
        request = Request(scope)
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        matches = [hmac.compare_digest(given.strip().encode("latin-1"), each) for each in tokens]
        refusal = await origins.validate_request(request)
        if not refusal and not (scheme.lower() == "bearer" and any(matches)):
            message = f"Send 'Authorization: Bearer TOKEN', with a token of ${TOKEN_VARIABLE}."
            refusal = Response(message, 401, {"WWW-Authenticate": "Bearer"})
        if refusal:
            return await refusal(scope, receive, send)
        return await app({**scope, _TOKEN_NUMBER: matches.index(True)}, receive, send)

    return admit


def _client_of(context: Context) -> str:
    """The new revision has no sessions, so its clients are told apart by all else there is."""
    request: Request = context.request  # type: ignore[assignment]
    marks = [request.scope[_TOKEN_NUMBER]]
    if session := request.headers.get("mcp-session-id"):
        return repr([*marks, session])
    said = context.session.client_params
    thread = as_dict(context.meta).get("threadId")
    return repr(
        [*marks, request.headers.get(CLIENT_HEADER), said and said.client_info.name, thread]
    )
