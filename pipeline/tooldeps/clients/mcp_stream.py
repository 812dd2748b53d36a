"""An MCP server's messages on their way to the SDK, which drops a line that it cannot parse."""

import json
import re
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from typing import Any

from mcp import types
from mcp.shared.message import SessionMessage
from pydantic import ValidationError

_ID = re.compile(r'"id"\s*:\s*(\d{1,18}|"[\w-]*")')
_MESSAGE_START = re.compile(r'\{\s*"(?:jsonrpc|id|result|error)"')


class ReplyStream:
    """Answers a request whose reply is unreadable, so that it does not wait for ever.

    It also reports the stream's end. The SDK would tell only at the next request, and then in
    the same way as for a request that was lost.
    """

    def __init__(self, stream: Any, on_end: Callable[[], None]) -> None:
        self._stream = stream
        self._on_end = on_end

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    async def __aiter__(self) -> AsyncIterator[Any]:
        async for item in self._stream:
            yield (_reply_in(item) or item) if isinstance(item, ValidationError) else item

    async def __aenter__(self) -> Any:
        return await self._stream.__aenter__()

    async def __aexit__(self, *raised: object) -> Any:
        self._on_end()
        return await self._stream.__aexit__(*raised)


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


def _unreadable(request_id: object) -> SessionMessage | None:
    if not isinstance(request_id, int | str):
        return None
    error = types.ErrorData(code=types.PARSE_ERROR, message="not a valid JSON-RPC reply")
    return SessionMessage(types.JSONRPCError(jsonrpc="2.0", id=request_id, error=error))
