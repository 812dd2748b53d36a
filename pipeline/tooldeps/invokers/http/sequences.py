"""Media types that hold a sequence of JSON values, which a call sees as a list."""

import json
import re
from typing import Any

from tooldeps.results.values import parsed

_LINES = re.compile("jsonl|ndjson|json-?lines")
_SEPARATOR = "\x1e"  # RFC 7464


def is_sequence(kind: str) -> bool:
    return bool(_LINES.search(kind)) or "json-seq" in kind or "event-stream" in kind


def read_sequence(text: str, kind: str) -> list[Any]:
    """Raises ValueError for an item that is not JSON."""
    if "event-stream" in kind:
        blocks = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")).split("\n\n")
        return [event for block in blocks if "data" in (event := _event(block))]
    items = text.split(_SEPARATOR if "json-seq" in kind else "\n")
    return [json.loads(item) for item in items if item.strip()]


def write_sequence(items: list[Any], kind: str) -> str:
    if "event-stream" in kind:
        raise ValueError(f"only text can be sent as {kind}")
    start = _SEPARATOR if "json-seq" in kind else ""
    return "".join(f"{start}{json.dumps(item, allow_nan=False)}\n" for item in items)


def _event(block: str) -> dict[str, Any]:
    fields = [line.partition(":")[::2] for line in block.split("\n")]
    event: dict[str, Any] = {n: v.removeprefix(" ") for n, v in fields if n in ("event", "id")}
    if data := [value.removeprefix(" ") for name, value in fields if name == "data"]:
        event["data"] = parsed("\n".join(data))
    return event
