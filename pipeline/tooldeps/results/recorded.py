"""Reading recorded tool calls, as agents and SDKs log them."""

import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tooldeps.errors import TooldepsError
from tooldeps.support.files import read_json_lines
from tooldeps.support.versions import require_version

TRACE_VERSION = 1
_CONVERSATION_KEYS = ("conversation", "conversation_id", "session", "session_id", "trace_id")
_MCP_REPLY_KEYS = {"content", "structuredContent", "isError", "resultType", "_meta"}


@dataclass(frozen=True, slots=True)
class RecordedCall:
    tool: str
    arguments: dict[str, Any]
    result: Any
    failed: bool


def read_conversations(path: Path) -> list[list[RecordedCall]]:
    """The calls of each conversation in a file, in the order of their lines."""
    conversations = defaultdict(list)
    for number, record in read_json_lines(path):
        call = _call(record, f"{path}: line {number}")
        name = next((record[key] for key in _CONVERSATION_KEYS if key in record), None)
        conversations[str(name)].append(call)
    return list(conversations.values())


def _call(record: Any, place: str) -> RecordedCall:
    if not isinstance(record, dict) or not isinstance(record.get("tool"), str):
        raise TooldepsError(
            f"{place}: not a recorded call: it needs `tool`, `arguments` and `result`"
        )
    require_version(record, TRACE_VERSION, place, key="traceVersion")
    arguments = _decoded(record.get("arguments")) or {}
    if not isinstance(arguments, dict):
        raise TooldepsError(f"{place}: `arguments` is not a JSON object")
    result = _decoded(record.get("result"))
    failed = bool(record.get("error")) or _is_failure(result)
    return RecordedCall(record["tool"], arguments, _unwrapped(result), failed)


def _decoded(value: Any) -> Any:
    """Chat APIs carry arguments and results as JSON inside a string."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            pass
    return value


def _is_failure(result: Any) -> bool:
    return isinstance(result, dict) and (
        result.get("isError") is True
        or any(result.get(key) is False for key in ("successful", "success", "ok"))
        or (result.keys() == {"error"} and bool(result["error"]))
    )


def _unwrapped(result: Any) -> Any:
    """Take an MCP reply's payload, which is what its tool's output schema describes."""
    if not isinstance(result, dict):
        return result
    if result.get("structuredContent") is not None:
        return result["structuredContent"]
    blocks = result.get("content")
    if not isinstance(blocks, list) or not result.keys() <= _MCP_REPLY_KEYS:
        return result
    texts = [b.get("text") for b in blocks if isinstance(b, dict) and b.get("type") == "text"]
    return _decoded("\n".join(map(str, texts))) if texts else result
