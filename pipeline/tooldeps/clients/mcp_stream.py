"""An MCP server's messages on their way to the SDK. Everything that a server says passes here."""

import json
import re
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from typing import Any

from mcp import types
from mcp.shared.message import SessionMessage
from pydantic import ValidationError

from tooldeps.clients.mcp_connection import McpServer
from tooldeps.support.secrets import hide_in

_ID = re.compile(r'"id"\s*:\s*(\d{1,18}|"[\w-]*")')
_MESSAGE_START = re.compile(r'\{\s*"(?:jsonrpc|id|result|error)"')


class ReplyStream:
    """Hides the server's credentials, and leaves no request waiting for ever.

    The SDK drops a line that it cannot parse, and an error that names no request. It tells of the
    stream's end only at the next request, and then in the same way as of a request that was lost.
    """

    def __init__(
        self,
        stream: Any,
        server: McpServer,
        on_end: Callable[[], None],
        on_stray_error: Callable[[str], None],
    ) -> None:
        self._stream = stream
        self._credentials, self._tokens = server.credentials(), server.tokens
        self._on_end, self._on_stray_error = on_end, on_stray_error

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    async def __aiter__(self) -> AsyncIterator[Any]:
        async for item in self._stream:
            read = (_reply_in(item) or item) if isinstance(item, ValidationError) else item
            if isinstance(read, SessionMessage):
                _hide(read.message, self._credentials | self._tokens)
                if isinstance(read.message, types.JSONRPCError) and read.message.id is None:
                    self._on_stray_error(read.message.error.message)
            yield read

    async def __aenter__(self) -> Any:
        return await self._stream.__aenter__()

    async def __aexit__(self, *raised: object) -> Any:
        self._on_end()
        return await self._stream.__aexit__(*raised)


def _hide(message: types.JSONRPCMessage, secrets: set[str]) -> None:
    # A search of its text is far quicker than a walk through a large result.
    text = message.model_dump_json() if secrets else ""
    if not any(json.dumps(each, ensure_ascii=False)[1:-1] in text for each in secrets):
        return
    if isinstance(message, types.JSONRPCError):
        message.error = types.ErrorData(**hide_in(dict(message.error), secrets))
    elif isinstance(message, types.JSONRPCResponse):
        message.result = hide_in(message.result, secrets)
    else:
        message.params = hide_in(message.params, secrets)


def _reply_in(fault: ValidationError) -> SessionMessage | None:
    """The reply on a line that the SDK refused, or else an error for the request that it names."""
    inputs = [each["input"] for each in fault.errors()]
    whole = next((each for each in inputs if isinstance(each, dict) and "jsonrpc" in each), None)
    if whole is not None:
        return None if "method" in whole else _unreadable(whole.get("id"))
    line = inputs[0]
    if not isinstance(line, str) or not (start := _MESSAGE_START.search(line)):
        return None  # a banner or a log line
    with suppress(ValueError, RecursionError):  # a stray print may share the reply's line
        message, _ = json.JSONDecoder().raw_decode(line, start.start())
        if "method" in message or "jsonrpc" not in message:
            return None
        with suppress(ValueError):
            return SessionMessage(types.jsonrpc_message_adapter.validate_json(json.dumps(message)))
        return _unreadable(message.get("id"))
    named = _ID.search(line.partition('"result"')[0], start.start())
    return _unreadable(json.loads(named[1])) if named and '"method"' not in line else None


def _unreadable(named: object) -> SessionMessage:
    request_id = named if type(named) is int or type(named) is str else None
    error = types.ErrorData(code=types.PARSE_ERROR, message="not a valid JSON-RPC reply")
    return SessionMessage(types.JSONRPCError(jsonrpc="2.0", id=request_id, error=error))
