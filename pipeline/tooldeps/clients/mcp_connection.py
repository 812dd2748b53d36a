"""Connecting to an MCP server through the official SDK."""

import asyncio
import logging
import os
import re
import shlex
import tempfile
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TextIO, cast
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from tooldeps.errors import TooldepsError, missing_extra
from tooldeps.storage.files import MAX_FILE_BYTES
from tooldeps.support.secrets import echoes_of, hide, names_a_secret
from tooldeps.support.wildcards import wildcard_match

if TYPE_CHECKING:
    import httpx2
    from mcp import Client

_QUOTED_BYTES = 8192
_SHORTEST_CREDENTIAL, _SHORTEST_PASSWORD = 12, 6
_HOLDS_A_PASSWORD = re.compile("(?i)(token|secret|password|api[-_]?key)$")
_WORD_OR_NUMBER = re.compile(r"[A-Za-z_-]*|\d*")
_PASSWORD_IN_A_URL = re.compile(r"://[^/\s:@]*:([^/\s]+)@")
_HEADERS = re.compile(r'([\w-]+)"?\s*:\s*"?([^",]+)')  # as a line, or as JSON
_HOLDS_A_SECRET = re.compile("(?i)(key|token|secret|password|auth|authorization|cookie)$")
_MODE_OR_PLACE = re.compile(r"[a-z_-]+|[~/].*|\w+://.*")

# With no handler, Python prints a traceback for each line of a server's start-up banner.
logging.getLogger("mcp").addHandler(logging.NullHandler())


class SignInNeededError(TooldepsError):
    """A server wants the user to sign in, or to grant more."""

    challenge: Any = None  # where the server says to do that


@dataclass(frozen=True, slots=True)
class McpServer:
    """How to reach one server. Anything but its name may hold a secret, so only that shows."""

    name: str
    command: tuple[str, ...] = field(default=(), repr=False)
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    cwd: Path | None = field(default=None, repr=False)
    url: str = field(default="", repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    uses_sse: bool = False  # the older HTTP transport
    timeout: float = 60.0  # seconds for connecting, and for each page of tools
    only_tools: tuple[str, ...] = ("*",)
    hidden_tools: tuple[str, ...] = ()
    caveats: tuple[str, ...] = ()  # what its config asks for and does not get
    tokens: set[str] = field(default_factory=set, repr=False, compare=False)  # those sent so far

    @property
    def may_sign_in(self) -> bool:
        return bool(self.url) and "authorization" not in map(str.lower, self.headers)

    def offers(self, tool: str) -> bool:
        """Whether its config lets a client see this tool."""
        is_listed = any(wildcard_match(pattern, tool) for pattern in self.only_tools)
        return is_listed and tool not in self.hidden_tools

    def credentials(self) -> set[str]:
        """Fewer than a message hides: a result may hold a `PROJECT_KEY` that later calls need."""
        settings = [*self.env.items(), *self.headers.items()]
        settings += [word.partition("=")[::2] for word in self.command]
        settings += [
            (option, value)
            for option, value in pairwise(self.command)
            # After a flag such as `--no-auth` comes another option, or a path.
            if re.fullmatch(r"-[\w-]+", option) and not _MODE_OR_PLACE.fullmatch(value)
        ]
        found: list[str] = []
        for text in (self.url, *self.command, *self.env.values()):
            settings += parse_qsl(split_url(text).query) if "://" in text else []
            found += map(unquote, _PASSWORD_IN_A_URL.findall(text))
        found += (value for name, value in settings if _HOLDS_A_PASSWORD.search(name))
        # A password such as `postgres` is also a word of the results, which must stay whole.
        short = [each for each in found if not _WORD_OR_NUMBER.fullmatch(each)]
        found += (secret for name, value in settings for secret in _secrets_in(name, value))
        echoes = {echo for each in found for echo in echoes_of(each, _SHORTEST_CREDENTIAL)}
        return echoes.union(*(echoes_of(each, _SHORTEST_PASSWORD) for each in short))

    def redact(self, text: str) -> str:
        """Hide whatever of the server's settings a message quotes."""
        url = split_url(self.url)
        secrets = [self.url, url.password or "", *dict(parse_qsl(url.query)).values()]
        secrets += [*self.env.values(), *self.headers.values(), *self.tokens]
        secrets += [word for value in self.headers.values() for word in value.split()[1:]]
        for previous, argument in pairwise(self.command):
            if names_a_secret(option := f"{previous} {argument}") or "://" in option:
                secrets += [argument, argument.partition("=")[2]]
        return hide(text, secrets, keep_links=True)


def _secrets_in(name: str, value: str) -> list[str]:
    if "header" in name.lower() and (inner := _HEADERS.findall(value)):
        return [secret for pair in inner for secret in _secrets_in(*pair)]
    if _HOLDS_A_SECRET.search(name):
        return [value]
    # `AUTH_MODE` and `KEY_FILE` are only about a secret, and their words occur in results.
    return [value] if names_a_secret(name) and not _MODE_OR_PLACE.fullmatch(value) else []


def http_server(name: str, url: str, headers: Mapping[str, str], transport: str = "") -> McpServer:
    parts = split_url(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise TooldepsError("its URL is not an http:// or https:// address")
    if not all(text.isascii() and text.isprintable() for pair in headers.items() for text in pair):
        raise TooldepsError("a header holds characters that HTTP forbids")
    uses_sse = transport == "sse" if transport else parts.path.rstrip("/").endswith("/sse")
    return McpServer(name, url=url, headers=headers, uses_sse=uses_sse)


def split_url(url: str) -> SplitResult:
    try:
        parts = urlsplit(url)
        _ = parts.port  # raises if it is out of range
    except ValueError:
        return urlsplit("")
    return parts


def require_sdk() -> None:
    """Call it before importing `mcp_session`."""
    try:
        import mcp  # noqa: F401
    except ImportError:
        raise missing_extra("A live MCP server", "mcp") from None


@asynccontextmanager
async def connect(
    server: McpServer,
    stderr: IO[str] | None = None,
    /,
    wrap: Callable[[Any], Any] = lambda same: same,
    **client_options: Any,
) -> AsyncIterator["Client"]:
    """Give a connected `mcp.Client`. A failure of the connection is a `TooldepsError`.

    A request that could not be made fails alone. `stderr` takes the server's standard error, and
    `wrap` may put something around the SDK's transport.
    """
    import httpx2
    from mcp import Client, MCPError
    from mcp.client.oauth import OAuthError

    connected, refusal = False, ""
    statuses: list[int] = []  # of the replies to POST
    with nullcontext(stderr) if stderr else new_log() as log:

        async def enter(server: McpServer, outer: AsyncExitStack) -> Client:
            async with AsyncExitStack() as stack:
                transport = await _transport(server, cast(TextIO, log), stack, statuses)
                client = await stack.enter_async_context(Client(wrap(transport), **client_options))
                outer.push_async_exit(stack.pop_all())
                return client

        try:
            async with asyncio.timeout(server.timeout) as deadline, AsyncExitStack() as stack:
                try:
                    client = await enter(server, stack)
                except Exception as first:
                    if not _refuses_post(statuses):
                        raise
                    said = explain_failure(_first_cause(first), server)
                    refusal = f"it answered HTTP {statuses[-1]} ({said}), and as an SSE server: "
                    client = await enter(replace(server, uses_sse=True), stack)
                deadline.reschedule(None)
                connected = True
                yield client
        except Exception as raised:
            error = _first_cause(raised)
            if connected and not isinstance(error, MCPError | httpx2.HTTPError | OAuthError):
                raise error from None
            cause = ("" if connected else refusal) + explain_failure(error, server)
            message = "; ".join([cause, *server.caveats]) + last_words(log.fileno())
            message = f"MCP server {server.name!r}: {server.redact(message)}"
            if _needs_sign_in(error):
                needed = SignInNeededError(message)
                needed.challenge = getattr(error, "challenge", None)
                raise needed from None
            raise TooldepsError(message) from None


def _refuses_post(statuses: list[int]) -> bool:
    """The sign of a server on the older HTTP transport, which opens with a GET."""
    return bool(statuses) and all(status in (400, 404, 405) for status in statuses)


async def _transport(
    server: McpServer, log: TextIO, stack: AsyncExitStack, statuses: list[int]
) -> Any:
    import httpx2
    from mcp.client.sse import sse_client
    from mcp.client.stdio import StdioServerParameters, stdio_client
    from mcp.client.streamable_http import streamable_http_client

    if server.command:
        program, *arguments = server.command
        parameters = StdioServerParameters(
            command=program, args=arguments, env=dict(server.env), cwd=server.cwd
        )
        return stdio_client(parameters, errlog=log)
    from tooldeps.clients.mcp_login import auth_for

    def new_client(timeout: httpx2.Timeout, **_: Any) -> httpx2.AsyncClient:
        return httpx2.AsyncClient(
            headers=dict(server.headers),
            timeout=timeout,
            auth=auth_for(server.url) if server.may_sign_in else None,
            event_hooks={"response": [partial(_note_status, server, statuses)]},
        )

    # A page of tools is one event, and can pass the SDK's default limit of 1 MiB.
    if server.uses_sse:
        factory: Any = new_client
        return sse_client(
            server.url, httpx_client_factory=factory, max_sse_event_size=MAX_FILE_BYTES
        )
    http = new_client(httpx2.Timeout(30, read=None))
    await stack.enter_async_context(http)
    return streamable_http_client(
        server.url,
        http_client=http,
        max_sse_event_size=MAX_FILE_BYTES,
        keep_open_on_network_error=True,
    )


async def _note_status(server: McpServer, statuses: list[int], response: "httpx2.Response") -> None:
    """The SDK would report a failure without its status."""
    import httpx2
    from mcp.client.oauth import Challenge

    if server.may_sign_in:
        token = response.request.headers.get("authorization", "").partition(" ")[2]
        if token and token not in server.tokens:
            server.tokens.update(echoes_of(token))
        if Challenge.from_response(response, server.url):
            return  # the SDK may yet get a new token
    if response.request.method == "POST" and not (response.is_redirect or server.uses_sse):
        if response.status_code not in statuses:
            statuses.append(response.status_code)
        if response.status_code in (401, 403, 429):
            # Any other kind of error would end the connection, and every request on it.
            refusal = httpx2.HTTPStatusError("refused", request=response.request, response=response)
            raise httpx2.RequestError("refused") from refusal


def http_cause(error: BaseException) -> BaseException:
    """The HTTP client's own error, where one lies behind the SDK's."""
    import httpx2

    while isinstance(error.__cause__, httpx2.HTTPError) and not _needs_sign_in(error):
        error = error.__cause__
    return error


def _needs_sign_in(error: BaseException) -> bool:
    from mcp.client.oauth import AuthorizationRequiredError

    return isinstance(error, AuthorizationRequiredError)


def _first_cause(error: BaseException) -> BaseException:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return http_cause(error)


def _missing_scopes(challenge: Any) -> list[str]:
    scopes = challenge.scopes if challenge and challenge.insufficient_scope else ()
    return [each[:100] for each in scopes[:20]]


def explain_failure(error: BaseException, server: McpServer) -> str:
    import httpx2
    from mcp.client.oauth import Challenge

    if isinstance(error, TimeoutError):
        return f"no answer within {server.timeout:g} seconds"
    if isinstance(error, OSError) and server.command:
        return f"cannot start {error.filename or server.command[0]}: {error.strerror}"
    login = f"tooldeps login SOURCE --server {shlex.quote(server.name)}"
    if _needs_sign_in(error):
        if scopes := _missing_scopes(getattr(error, "challenge", None)):
            more = "".join(f" --scope {shlex.quote(each)}" for each in scopes)
            return f"it needs a further scope: run `{login}{more}`"
        return f"it needs you to sign in: run `{login}`, or give a key as 'headers' in its config"
    if isinstance(error, httpx2.HTTPStatusError):
        status, advice = error.response.status_code, ""
        if scopes := _missing_scopes(Challenge.from_response(error.response, server.url)):
            advice = f"; its token lacks the scope {' '.join(scopes)}"
        elif status in (401, 403) and not server.may_sign_in:
            advice = "; check the credentials in its 'headers'"
        return f"it answered HTTP {status}{advice}"
    cause = str(error).partition("\n")[0] or type(error).__name__
    return f"cannot reach it: {cause}" if isinstance(error, httpx2.HTTPError) else cause


def new_log() -> IO[str]:
    return tempfile.TemporaryFile("a+", encoding="utf-8")


def last_words(descriptor: int) -> str:
    """The last line of the server's standard error, which usually says why it stopped."""
    os.lseek(descriptor, max(0, os.fstat(descriptor).st_size - _QUOTED_BYTES), os.SEEK_SET)
    lines = os.read(descriptor, _QUOTED_BYTES).decode(errors="replace").strip().splitlines()
    # Node follows an error with its stack and its own version.
    telling = [line for line in lines if "error" in line.lower() and line[:1].strip()] or lines
    return f". It said: {telling[-1].strip()}" if telling else ""
