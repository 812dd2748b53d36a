"""Messages as they travel, and what differs between the protocol's revisions."""

import json
from collections.abc import Mapping
from typing import Any

from mcp import types

from tooldeps.support.loose import as_dict, as_list

Json = dict[str, Any]
AnyNotification = types.Notification[Json, str]

_RESERVED = "io.modelcontextprotocol/"


def text_result(text: str, *, is_error: bool = False) -> Json:
    return {"content": [{"type": "text", "text": text}], "isError": is_error}


def refusal(text: str) -> Json:
    """A tool's error and not the protocol's, so that the model reads it."""
    return text_result(text, is_error=True)


def compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def without_media(result: Json) -> Json:
    """The parts of a call's result in which an id can be read."""
    blocks = map(as_dict, as_list(result.get("content")))
    kept = [b for b in blocks if b and "data" not in b and "blob" not in as_dict(b.get("resource"))]
    return {"content": kept, "structuredContent": result.get("structuredContent")}


def needs_input(result: Mapping[str, Any]) -> bool:
    return result.get("resultType") == "input_required"


def for_next_hop(message: Mapping[str, Any]) -> Json:
    """Params or a result, less the `_meta` entries that are about one connection."""
    meta = {
        key: value
        for key, value in as_dict(message.get("_meta")).items()
        if not key.startswith(_RESERVED) and key != "progressToken"
    }
    rest = {key: value for key, value in message.items() if key not in ("_meta", "task")}
    return {**rest, "_meta": meta} if meta else rest


def for_client(result: Json, *, is_modern: bool) -> Json:
    """Add what a new client requires, or recast what an old one cannot hold."""
    if is_modern:
        return {"resultType": "complete", **result}
    if isinstance(result.get("structuredContent", {}), dict):
        return result
    value = result["structuredContent"]
    text = [] if value is None else text_result(compact(value))["content"]
    rest = {key: value for key, value in result.items() if key != "structuredContent"}
    return {**rest, "content": result.get("content") or text}


def uncached(result: Json) -> Json:
    """New clients require a word on caching. The SDK leaves it out for old ones."""
    return result if needs_input(result) else {"ttlMs": 0, "cacheScope": "private", **result}
