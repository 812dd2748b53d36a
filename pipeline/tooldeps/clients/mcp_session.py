"""One open connection to an MCP server, shared by sources, the invoker and the gateway.

It follows lists to their end, knows which call a server's question belongs to, and says of
each request that got no reply whether it may have arrived.
"""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from contextvars import ContextVar
from typing import IO, Any, Generic, Literal, TypeVar

from httpx2 import HTTPStatusError
from mcp import Client, MCPError, types
from mcp.client.oauth import OAuthError
from mcp.shared.exceptions import ConnectionClosedError, SessionNotFoundError
from mcp.types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import BaseModel, ConfigDict, ValidationError

from tooldeps.clients.mcp_connection import (
    McpServer,
    connect,
    explain_failure,
    http_cause,
    last_words,
    new_log,
)
from tooldeps.clients.mcp_strays import StrayErrors
from tooldeps.clients.mcp_stream import ReplyStream
from tooldeps.errors import TooldepsError, never_sent
from tooldeps.support.limits import MAX_PAGES
from tooldeps.support.loose import as_list, as_text

T = TypeVar("T")
Origin = TypeVar("Origin")  # whoever makes a request, and would be asked the server's questions
AnyRequest = types.Request[dict[str, Any], str]

Kind = Literal["tools", "prompts", "resources", "resourceTemplates"]
LIST_METHODS: dict[Kind, str] = {
    "tools": "tools/list",
    "prompts": "prompts/list",
    "resources": "resources/list",
    "resourceTemplates": "resources/templates/list",
}
Repair = Callable[[list[Any]], list[Any]]

_PING_SECONDS = 2.0
# Servers that have forgotten a session often answer 400, where the protocol says 404.
_FORGOTTEN_SESSION = re.compile(r"(?i)(valid|unknown|expired) session|server not initialized")
# The SDK words these itself, for an HTTP response that holds no reply.
_NO_REPLY = re.compile(
    "server answered a request with 202|Unexpected content type|Server returned an error response"
)

_origin: ContextVar[Any] = ContextVar("origin", default=None)
_on_page: ContextVar[Callable[[Any], Any] | None] = ContextVar("on_page", default=None)


class AnyResult(BaseModel):
    """Keeps every field, where the SDK's own models keep those that they know."""

    model_config = ConfigDict(extra="allow")

    @property
    def fields(self) -> dict[str, Any]:
        return self.model_extra or {}


class NoReplyError(TooldepsError):
    """A request got no reply that could be read."""

    def __init__(self, cause: str, *, may_have_arrived: bool, http_status: int | None = None):
        super().__init__(cause)
        self.may_have_arrived = may_have_arrived
        self.http_status = http_status


class McpSession(Generic[Origin]):
    client: Client
    _log: IO[str]

    def __init__(self, server: McpServer) -> None:
        self.server = server
        self.lost = asyncio.Event()
        self._in_flight: list[Origin] = []
        self._answers_pings = True
        self._strays = StrayErrors()

    @property
    def is_modern(self) -> bool:
        return self.client.protocol_version in MODERN_PROTOCOL_VERSIONS

    @asynccontextmanager
    async def opened(self, **client_options: Any) -> AsyncIterator[None]:
        @asynccontextmanager
        async def watched(transport: Any) -> AsyncIterator[tuple[Any, Any]]:
            async with transport as (reading, writing):
                yield ReplyStream(reading, self.server, self.lost.set, self._strays.add), writing

        client_options["middleware"] = [_take_page, *client_options.get("middleware", ())]
        with new_log() as self._log:
            async with connect(self.server, self._log, watched, **client_options) as self.client:
                self.lost.clear()  # a first try, on the other HTTP transport, may have set it
                try:
                    yield
                finally:
                    self.lost.set()

    async def send(self, request: Callable[[], Awaitable[T]], origin: Origin, *, writes: bool) -> T:
        """Make one request. A server's own error is an `MCPError`, and any other `NoReplyError`."""
        if writes and self._can_expire:
            await self.ping()  # once it has left, no answer proves that a write was not carried out
        if self.lost.is_set():
            raise NoReplyError(f"the server has stopped{self._last_words}", may_have_arrived=False)
        self._in_flight.append(origin)
        token = _origin.set(origin)
        try:
            async with self._strays.watching():
                return await request()
        except ValidationError:
            raise NoReplyError("it sent a malformed reply", may_have_arrived=True) from None
        except OAuthError as error:  # it was turned away unread, or had no token to leave with
            said = self.server.redact(explain_failure(error, self.server))
            raise NoReplyError(said, may_have_arrived=False, http_status=401) from None
        except MCPError as error:
            if self._seems_expired(error):
                await self.ping()  # a tool's own error can have the same status or words
                if self.lost.is_set():
                    raise NoReplyError("its session ended", may_have_arrived=True) from None
            raise self._classified(error) from None
        finally:
            _origin.reset(token)
            self._in_flight.remove(origin)

    def origins(self) -> list[Origin]:
        """Whose request a message may be about. Old servers' questions do not say."""
        return [origin] if (origin := _origin.get()) in self._in_flight else self._in_flight

    @property
    def sender(self) -> Origin | None:
        """Whose request this task is sending."""
        origin: Origin | None = _origin.get()
        return origin

    async def ping(self) -> None:
        """Set `lost` if the server has stopped, or has forgotten this session."""
        if self.lost.is_set() or not self._answers_pings:
            return
        try:
            await asyncio.wait_for(self.client.session.send_ping(), _PING_SECONDS)
        except TimeoutError:
            self._answers_pings = self._can_expire  # do not make every write on a pipe wait
        except MCPError as error:
            is_closed = isinstance(error, ConnectionClosedError) and bool(self.server.command)
            if is_closed or self._seems_expired(error):
                self.lost.set()
        except (ValueError, OAuthError):
            pass  # any reply will do, even that of a server whose protocol has no ping

    async def listed(self, kind: Kind, repair: Repair | None = None) -> list[Any]:
        """The entries of every page, as they were sent or as `repair` leaves them."""
        pages: list[list[Any]] = []
        asked: set[str | None] = set()
        cursor: str | None = None
        while cursor not in asked and len(asked) < MAX_PAGES:
            asked.add(cursor)
            try:
                page, following = await self._page(kind, cursor, repair)
            except MCPError as error:
                declared = getattr(self.client.server_capabilities, kind.replace("Template", ""))
                is_absent = error.code == types.METHOD_NOT_FOUND and declared is None
                if is_absent or (error.code, cursor) == (types.INVALID_PARAMS, ""):
                    break
                raise
            if cursor == "" and page == pages[0]:
                break  # it started over, so it meant the empty cursor as the end
            pages.append(page)
            # Only the newer protocol says that an empty cursor is a cursor.
            if (cursor := following if self.is_modern else following or None) is None:
                break
        else:
            raise MCPError(types.INTERNAL_ERROR, f"its pages of {kind} repeat, or do not end")
        return [entry for page in pages for entry in page]

    async def _page(
        self, kind: Kind, cursor: str | None, repair: Repair | None
    ) -> tuple[list[Any], str | None]:
        entries: list[Any] = []
        following: str | None = None

        def take(reply: dict[str, Any]) -> dict[str, Any]:
            nonlocal entries, following
            entries = as_list(reply.get(kind))
            entries = repair(entries) if repair else entries
            if reply.get("nextCursor") is not None:
                following = as_text(reply["nextCursor"])
            # The SDK would refuse the whole page for one broken entry.
            return {**reply, kind: entries if repair else [], "nextCursor": following}

        token = _on_page.set(take)
        try:
            if kind == "tools":  # by this route the SDK learns which arguments travel in headers
                await self.client.list_tools(cursor=cursor, cache_mode="bypass")
            else:
                params = {} if cursor is None else {"cursor": cursor}
                request = AnyRequest(method=LIST_METHODS[kind], params=params)
                await self.client.session.send_request(request, AnyResult)
        except ValidationError:
            raise MCPError(types.INTERNAL_ERROR, f"its reply to {kind}/list is malformed") from None
        finally:
            _on_page.reset(token)
        return entries, following

    @property
    def _can_expire(self) -> bool:
        return bool(self.server.url) and not self.is_modern

    @property
    def _last_words(self) -> str:
        return "" if self._log.closed else self.server.redact(last_words(self._log.fileno()))

    def _seems_expired(self, error: MCPError) -> bool:
        if not self._can_expire or error.code == types.METHOD_NOT_FOUND:
            return False
        return isinstance(error, SessionNotFoundError) or bool(
            _FORGOTTEN_SESSION.search(error.message)
        )

    def _classified(self, error: MCPError) -> Exception:
        cause = http_cause(error)
        said = self.server.redact(explain_failure(cause, self.server))
        if isinstance(cause, HTTPStatusError):  # 401, 403 or 429: it was turned away unread
            status = cause.response.status_code
            return NoReplyError(said, may_have_arrived=False, http_status=status)
        if never_sent(error.__cause__):
            return NoReplyError(said, may_have_arrived=False)
        if isinstance(error, ConnectionClosedError):
            if self.server.command:
                self.lost.set()
            return NoReplyError(f"the connection closed{self._last_words}", may_have_arrived=True)
        if error.code == types.PARSE_ERROR or _NO_REPLY.match(error.message):
            return NoReplyError(f"its reply could not be read ({said})", may_have_arrived=True)
        return error


async def _take_page(message: Any, send: Callable[[Any], Awaitable[Any]]) -> Any:
    reply = await send(message)
    take = _on_page.get()
    return take(reply) if take and message.method in LIST_METHODS.values() else reply
