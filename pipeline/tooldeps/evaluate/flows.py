"""Where each argument of a recorded call came from, judged without a graph."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from tooldeps.conversations.events import ModelCall, ToolResult, UserText
from tooldeps.conversations.replay import Recorded, RecordedCall
from tooldeps.language.lexicon import ID_KEYS
from tooldeps.language.words import terms
from tooldeps.results.values import could_be_key, leaves, text_of
from tooldeps.schemas.paths import Location, name_at

_WORD = re.compile(r"[^\W_]+")
_MOMENT = re.compile(r"\d{4}-\d\d(-\d\d)?([t ][\d:.+z-]+)?|\d\d?[:/]\d\d?([:/]\d+)?|20\d\d")
_NUMBER = re.compile(r"-?[\d.]+")
_CODE = re.compile(r"(?=.*\d)(?=.*[a-z])#?[\w-]+")
_KEYS = ID_KEYS | {"token", "sha"}
_LONGEST = 200


@dataclass(frozen=True, slots=True)
class Argument:
    """A value that is particular enough to be followed."""

    at: Location
    value: Any
    origin: Literal["user", "result", "model", "nowhere"]  # `model`: its own earlier argument
    producers: frozenset[str] = frozenset()  # tools that returned it without being given it

    @property
    def input(self) -> str:
        return str(self.at[0])

    @property
    def is_id(self) -> bool:
        return is_named_as_id(self.at) or bool(_CODE.fullmatch(text_of(self.value).lower()))


def is_named_as_id(at: Location) -> bool:
    return not _KEYS.isdisjoint(terms(name_at(at))[-1:])


def arguments_of(conversation: Recorded) -> Iterator[tuple[RecordedCall, list[Argument]]]:
    """Each answered call, in the order of asking, with what the model had seen by then."""
    history = _History()
    calls = {call.asked: call for call in conversation.calls}
    for place, event in enumerate(conversation.events):
        if isinstance(event, UserText):
            history.add(event.content)
        elif isinstance(event, ToolResult) and not event.seems_failed:
            history.add(event.content, event.tool, event.arguments)
        elif isinstance(event, ModelCall) and (call := calls.get(place)):
            values = [pair for pair in leaves(call.arguments) if _is_particular(pair[1])]
            yield call, [history.trace(at, value) for at, value in values]


def _is_particular(value: Any) -> bool:
    """Dates, small numbers and long texts turn up by chance, or are never copied."""
    text = text_of(value).lower() if could_be_key(value) else ""
    if _MOMENT.fullmatch(text) or text in ("none", "null", "true", "false"):
        return False
    if _NUMBER.fullmatch(text):
        return sum(map(str.isdigit, text)) >= 4
    return 3 <= len(text) <= _LONGEST and bool(_WORD.search(text))


@dataclass(frozen=True, slots=True)
class _Source:
    tool: str | None  # None for the user
    text: str
    given: str


@dataclass(slots=True)
class _Trail:
    """What the sources before `searched` say of one value."""

    searched: int = 0
    said: bool = False
    first: Literal["result", "model", "nowhere"] = "nowhere"
    producers: set[str] = field(default_factory=set)


class _History:
    """An index of words, so that a value is looked for only where it may be, and only once."""

    def __init__(self) -> None:
        self._sources: list[_Source] = []
        self._holders: defaultdict[str, list[int]] = defaultdict(list)
        self._trails: defaultdict[str, _Trail] = defaultdict(_Trail)

    def add(self, content: Any, tool: str | None = None, arguments: Any = None) -> None:
        source = _Source(tool, _flat(content), _flat(arguments))
        for word in set(_WORD.findall(f"{source.text}\n{source.given}")):
            self._holders[word].append(len(self._sources))
        self._sources.append(source)

    def trace(self, at: Location, value: Any) -> Argument:
        text = text_of(value).lower()
        trail = self._trails[text]
        for number in self._unsearched(text, trail.searched):
            source = self._sources[number]
            if _holds(source.given, text):
                trail.first = "model" if trail.first == "nowhere" else trail.first
            elif not _holds(source.text, text):
                continue
            elif source.tool is None:
                trail.said = True
            else:
                trail.first = "result" if trail.first == "nowhere" else trail.first
                trail.producers.add(source.tool)
        trail.searched = len(self._sources)
        return Argument(
            at, value, "user" if trail.said else trail.first, frozenset(trail.producers)
        )

    def _unsearched(self, text: str, start: int) -> list[int]:
        rarest = min((self._holders.get(word, []) for word in _WORD.findall(text)), key=len)
        return rarest[bisect_left(rarest, start) :]


def _flat(content: Any) -> str:
    lines = (
        f"{at[-1] if at and isinstance(at[-1], str) else ''}\n{leaf}"
        for at, leaf in leaves(content)
        if leaf is not None
    )
    return "\n".join(lines).lower()


def _holds(text: str, value: str) -> bool:
    start = text.find(value)
    while start >= 0:
        around = text[max(start - 1, 0) : start] + text[start + len(value) : start + len(value) + 1]
        if not any(c.isascii() and (c.isalnum() or c == "_") for c in around):
            return True
        start = text.find(value, start + 1)
    return False
