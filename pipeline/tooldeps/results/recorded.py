"""Reading recorded tool calls, as agents and SDKs log them."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from tooldeps.errors import TooldepsError
from tooldeps.results.conversation import Result
from tooldeps.results.unwrap import flags_failure, unwrap
from tooldeps.results.values import parsed
from tooldeps.support.files import read_json_lines
from tooldeps.support.versions import require_version

TRACE_VERSION = 1
_CONVERSATION_KEYS = ("conversation", "conversation_id", "session", "session_id", "trace_id")


def read_conversations(path: Path) -> list[list[Result]]:
    """The calls of each conversation in a file, in the order of their lines."""
    conversations = defaultdict(list)
    for number, record in read_json_lines(path):
        call = _call(record, f"{path}: line {number}")
        name = next((record[key] for key in _CONVERSATION_KEYS if key in record), None)
        conversations[str(name)].append(call)
    return list(conversations.values())


def _call(record: Any, place: str) -> Result:
    if not isinstance(record, dict) or not isinstance(record.get("tool"), str):
        raise TooldepsError(
            f"{place}: not a recorded call: it needs `tool`, `arguments` and `result`"
        )
    require_version(record, TRACE_VERSION, place, key="traceVersion")
    arguments = parsed(record.get("arguments")) or {}
    if not isinstance(arguments, dict):
        raise TooldepsError(f"{place}: `arguments` is not a JSON object")
    reply = unwrap(record.get("result"))
    failed = reply.seems_failed or flags_failure(record)
    return Result(reply.value, record["tool"], arguments, failed)
