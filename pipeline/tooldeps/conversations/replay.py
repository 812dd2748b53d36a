"""A finished conversation: its events, and each call beside its result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from tooldeps.conversations.events import Event, ModelCall, ToolResult


@dataclass(frozen=True, slots=True)
class RecordedCall:
    """`asked` and `answered` are places among the events. The model saw none past `asked`."""

    tool: str
    arguments: dict[str, Any]
    result: ToolResult
    asked: int
    answered: int


@dataclass(frozen=True, slots=True)
class Recorded:
    name: str
    events: Sequence[Event]
    calls: Sequence[RecordedCall]  # those with a result, in the order of their results


def recorded(name: str, events: Sequence[Event]) -> Recorded:
    """Give each result its call, and count once what a transcript wrote twice."""
    kept: list[Event] = []
    calls = []
    places: dict[int, int] = {}  # a paired result shares its call's very arguments
    told = set()
    for event in events:
        if isinstance(event, ModelCall):
            places[id(event.arguments)] = len(kept)
        elif isinstance(event, ToolResult) and event.tool:
            if event.call_id:
                if (key := repr(replace(event, rest=()))) in told:
                    continue
                told.add(key)
            arguments = event.arguments if isinstance(event.arguments, dict) else {}
            asked = places.pop(id(event.arguments), None)
            if asked is None and event.arguments is not None:
                asked = len(kept)
                kept.append(ModelCall(event.tool, event.arguments, event.call_id))
            asked = len(kept) if asked is None else asked
            calls.append(RecordedCall(event.tool, arguments, event, asked, len(kept)))
        kept.append(event)
    return Recorded(name, kept, calls)
