"""Pairing each result with the call that asked for it."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from tooldeps.conversations.events import ModelCall, ToolResult
from tooldeps.results.values import leaves, parsed

MOST_CALLS = 1000
MOST_CHARACTERS = 4_000_000


@dataclass(slots=True)
class _OpenCall:
    call: ModelCall
    size: int
    answered: bool = False


class RecentCalls:
    """The last `MOST_CALLS` calls, or as many as `MOST_CHARACTERS` of arguments allow."""

    def __init__(self, state: Iterable[Any] = ()) -> None:
        self._entries: dict[str | int, _OpenCall] = {}  # by call id, or by a serial for want of one
        self._open: dict[str, dict[str | int, None]] = {}  # each tool's unanswered calls, in order
        self._serial = self._size = 0
        for tool, arguments, call_id in state:
            self.add(ModelCall(str(tool), parsed(arguments), str(call_id)))

    def state(self) -> list[Any]:
        """The calls that await a result, as JSON."""
        calls = [entry.call for entry in self._entries.values() if not entry.answered]
        return [[call.tool, _as_json(call.arguments), call.call_id] for call in calls]

    def add(self, call: ModelCall) -> None:
        self._serial += 1
        key = call.call_id or self._serial
        self._forget(key)
        size = sum(len(leaf) if isinstance(leaf, str) else 8 for _, leaf in leaves(call.arguments))
        self._entries[key] = _OpenCall(call, size)
        self._open.setdefault(call.tool, {})[key] = None
        self._size += size
        while len(self._entries) > MOST_CALLS or (
            self._size > MOST_CHARACTERS and len(self._entries) > 1
        ):
            self._forget(next(iter(self._entries)))

    def awaits(self, call: ModelCall) -> bool:
        """Whether this very call is already waiting, as when a stream is followed by its sum."""
        entry = self._entries.get(call.call_id)
        return entry is not None and not entry.answered and entry.call == call

    def end_round(self) -> None:
        """Give up on calls without ids, so that a later result of that name is not theirs."""
        for key in [key for keys in self._open.values() for key in keys if isinstance(key, int)]:
            self._forget(key)

    def paired(self, result: ToolResult) -> ToolResult:
        """Fill in the call: by its id, or else the oldest open one of that name."""
        key: str | int | None = result.call_id
        if key not in self._entries:
            names = [result.tool] if result.tool else list(self._open)[:2]
            keys = self._open.get(names[0], {}) if len(names) == 1 else {}
            key = next(iter(keys), None)
            if key is None or (result.call_id and isinstance(key, str)):
                return result
        entry = self._entries[key]
        entry.answered = True
        self._close(entry.call.tool, key)
        arguments = entry.call.arguments if result.arguments is None else result.arguments
        tool = entry.call.tool or result.tool
        return replace(result, tool=tool, arguments=arguments, call_id=entry.call.call_id)

    def _close(self, tool: str, key: str | int) -> None:
        keys = self._open.get(tool, {})
        keys.pop(key, None)
        if not keys:
            self._open.pop(tool, None)

    def _forget(self, key: str | int) -> None:
        if entry := self._entries.pop(key, None):
            self._size -= entry.size
            self._close(entry.call.tool, key)


def _as_json(arguments: Any) -> Any:
    try:
        return json.loads(json.dumps(arguments, default=str, skipkeys=True))
    except (ValueError, RecursionError):  # a cycle: its values are what matters
        return [str(leaf) for _, leaf in leaves(arguments)]
