"""Putting together the calls that a model streams in pieces."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from tooldeps.conversations.events import ModelCall
from tooldeps.conversations.pairing import MOST_CALLS, MOST_CHARACTERS
from tooldeps.results.values import parsed


@dataclass(slots=True)
class _Partial:
    slot: str
    tool: str
    call_id: str
    pieces: list[str] = field(default_factory=list)


class PartialCalls:
    """The calls that are under way. A slot is the place of one in its stream, such as its index."""

    def __init__(self, state: Iterable[Any] = ()) -> None:
        self._calls: list[_Partial] = []
        self._latest: dict[str, _Partial] = {}
        self._size = 0
        for slot, tool, call_id, text in state:
            self.add(slot, str(text), str(tool), str(call_id))

    def state(self) -> list[Any]:
        return [[c.slot, c.tool, c.call_id, "".join(c.pieces)] for c in self._calls]

    @property
    def is_full(self) -> bool:
        return len(self._calls) >= MOST_CALLS or self._size >= MOST_CHARACTERS

    def add(self, slot: object, piece: str, tool: str = "", call_id: str = "") -> None:
        """A name opens a call, unless the same id is being repeated. Some servers reuse a slot."""
        call = self._latest.get(str(slot))
        if tool and (call is None or not call_id or call_id != call.call_id):
            call = self._latest[str(slot)] = _Partial(str(slot), tool, call_id)
            self._calls.append(call)
        if call is not None and piece:
            call.pieces.append(piece)
            self._size += len(piece)

    def finish(self) -> list[ModelCall]:
        calls, self._calls, self._latest, self._size = self._calls, [], {}, 0
        return [ModelCall(c.tool, parsed("".join(c.pieces) or "{}"), c.call_id) for c in calls]
