"""A conversation in any common shape, as a stream of events."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from tooldeps.conversations.events import Event
from tooldeps.conversations.messages.chat import VOICES, is_pair
from tooldeps.conversations.messages.table import AnyReading, dumped_in, history_of

# Indented, `model:` or `function:` is more likely a key of some pasted YAML.
_SPEAKER = re.compile(
    rf"^(?:[ \t>*#-]++(?=user|human|assistant|ai))?({'|'.join(VOICES)})\*{{0,2}}:",
    re.IGNORECASE | re.MULTILINE,
)


def read_events(value: Any) -> list[Event]:
    """Read a whole conversation: text, messages, a request body or plain results."""
    reader = EventReader()
    return reader.read(value) + reader.finish()


class EventReader:
    """Reads a conversation piece by piece, and pairs each result with its call.

    Its memory is bounded, and `EventReader(reader.state())` carries on where it stopped.
    """

    def __init__(self, state: Mapping[str, Any] | None = None) -> None:
        self._reading = AnyReading(state or {})

    def state(self) -> dict[str, Any]:
        return self._reading.state()

    def read(self, value: Any, *, strict: bool = False) -> list[Event]:
        """Take a message, a streamed chunk, a list of them or a request body.

        Plain data is a result. With `strict` it is reported, as anything else that is no message.
        """
        self._reading.items(list(items_of(value)), strict=strict)
        return self._taken()

    def finish(self) -> list[Event]:
        """The calls of a stream that broke off."""
        self._reading.end_stream()
        return self._taken()

    def _taken(self) -> list[Event]:
        events, self._reading.events = self._reading.events, []
        return events


def items_of(value: Any) -> Iterator[Any]:
    value = value.decode(errors="replace") if isinstance(value, bytes) else history_of(value)
    if isinstance(value, str):
        yield from _turns(value)
    elif isinstance(value, Mapping) or hasattr(value, "model_dump") or is_pair(value):
        yield value
    elif value is not None:
        for item in value if isinstance(value, Iterable) else [value]:
            yield from _turns(item) if isinstance(item, str) else [item]


def _turns(text: str) -> Iterator[Any]:
    """Split a transcript at `user:` and `assistant:`; other text is all the user's."""
    opening, *rest = _SPEAKER.split(text)
    if rest and dumped_in(text) is not None:
        opening, rest = text, []
    yield opening
    for role, content in zip(rest[::2], rest[1::2], strict=True):
        yield {"role": role.lower(), "content": content}
