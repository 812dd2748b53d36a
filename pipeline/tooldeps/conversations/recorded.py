"""Files of recorded conversations: logs of calls, messages, clients' transcripts and spans."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tooldeps.conversations.events import Event, ModelCall, NotUnderstood, ToolResult
from tooldeps.conversations.messages.chat import is_body, voice_of
from tooldeps.conversations.messages.objects import listed, word
from tooldeps.conversations.messages.spans import Span, by_conversation, spans_in
from tooldeps.conversations.reader import EventReader
from tooldeps.conversations.replay import Recorded, recorded
from tooldeps.errors import TooldepsError
from tooldeps.results.values import parsed
from tooldeps.storage.files import parse_json, read_text
from tooldeps.storage.parse import json_values, without_fence
from tooldeps.storage.versions import require_version

TRACE_VERSION = 1
_CONVERSATION_KEYS = (
    *("conversation", "conversation_id", "session", "session_id", "trace_id", "sessionId"),
)
_MOST_NAMED = 5


@dataclass(slots=True)
class Recordings:
    conversations: list[Recorded] = field(default_factory=list)
    set_aside: list[str] = field(default_factory=list)  # each names its file, line and cause

    @property
    def calls(self) -> int:
        return sum(len(each.calls) for each in self.conversations)

    @property
    def warnings(self) -> list[str]:
        named = [f"set aside {fault}" for fault in self.set_aside[:_MOST_NAMED]]
        more = len(self.set_aside) - len(named)
        return named + [f"set aside {more:,} more records"] * bool(more)


def read_recordings(paths: Iterable[Path]) -> Recordings:
    """Read files, or folders of them. A bad line is set aside, and is an error if all are."""
    whole = Recordings()
    for path in paths:
        part = Recordings()
        if path.is_dir():
            _read_folder(path, part)
        else:
            _File(path, part).read()
        if part.set_aside and not part.conversations:
            raise TooldepsError(part.set_aside[0])
        whole.conversations += part.conversations
        whole.set_aside += part.set_aside
    return whole


def _read_folder(folder: Path, found: Recordings) -> None:
    files = sorted(path for path in folder.rglob("*") if path.suffix in (".json", ".jsonl"))
    if not files:
        raise TooldepsError(f"{folder}: holds no .json or .jsonl file")
    for path in files:
        try:
            _File(path, found).read()
        except TooldepsError as error:
            found.set_aside.append(str(error))


@dataclass(slots=True)
class _Thread:
    name: str
    reader: EventReader = field(default_factory=EventReader)
    events: list[Event] = field(default_factory=list)


class _File:
    """Sorts one file's records into conversations."""

    def __init__(self, path: Path, found: Recordings) -> None:
        self._path, self._found = path, found
        self._threads: dict[tuple[str, str], _Thread] = {}
        self._spans: list[Span] = []
        self._latest: dict[str, _Thread] = {}  # the last request body of each opening

    def read(self) -> None:
        for place, value in self._records():
            self._take(value, place, "")
        for name, spans in by_conversation(self._spans).items():
            self._add(self._thread("spans", name), spans, f"{self._path}: trace {name}")
        for thread in self._threads.values():
            if events := thread.events + thread.reader.finish():
                self._found.conversations.append(recorded(thread.name, events))

    def _records(self) -> Iterator[tuple[str, Any]]:
        name, text = str(self._path), without_fence(read_text(self._path))
        lines = text.split("\n")
        if not _are_json_lines(lines):
            values = json_values(text, name)
            for number, value in enumerate(values, start=1):
                yield f"{name}: record {number}" if len(values) > 1 else name, value
            return
        for number, line in enumerate(lines, start=1):
            try:
                if line.strip():
                    yield f"{name}: line {number}", parse_json(line, name, number)
            except TooldepsError as error:
                self._found.set_aside.append(str(error))

    def _take(self, value: Any, place: str, scope: str) -> None:
        """`scope` keeps the members of one list apart from those of the next."""
        if (spans := spans_in(value)) is not None:
            self._spans += spans
        elif isinstance(value, list):
            for number, member in enumerate(value, start=1):
                is_opening = isinstance(member, str) and not scope
                item = {"role": "user", "content": member} if is_opening else member
                self._take(item, f"{place}: item {number}", place)
        elif not isinstance(value, dict):
            self._found.set_aside.append(f"{place}: not a recorded call or a message")
        elif _is_whole(value):
            self._take_whole(value, place)
        else:
            require_version(value, TRACE_VERSION, place, key="traceVersion")
            name = next((str(value[key]) for key in _CONVERSATION_KEYS if key in value), "")
            name = "" if "projectHash" in value else name  # only this header names its session
            if isinstance(value.get("tool"), str) and not voice_of(value):
                if not isinstance(arguments := parsed(value.get("arguments")) or {}, dict):
                    self._found.set_aside.append(f"{place}: `arguments` is not a JSON object")
                    return
                value = {"result": None, **value, "arguments": arguments}
            self._add(self._thread(scope, name), value, place)

    def _take_whole(self, body: dict[str, Any], place: str) -> None:
        require_version(body, TRACE_VERSION, place, key="traceVersion")
        thread = self._thread(place, word(body, "id", *_CONVERSATION_KEYS))
        self._add(thread, body, place)
        failed = {each for each in listed(body.get("failed")) if isinstance(each, str)}
        thread.events = [
            replace(e, failed=True) if isinstance(e, ToolResult) and e.call_id in failed else e
            for e in thread.events
        ]
        if "id" in body:
            return
        # In a log of requests, each one repeats the one before it.
        first_call = next((e for e in thread.events if isinstance(e, ModelCall)), None)
        earlier = self._latest.get(opening := repr([thread.events[:2], first_call]))
        if earlier and earlier.events == thread.events[: len(earlier.events)]:
            earlier.events = []
        self._latest[opening] = thread

    def _thread(self, scope: str, name: str) -> _Thread:
        if (scope, name) not in self._threads:
            self._threads[scope, name] = _Thread(name or scope or str(self._path))
        return self._threads[scope, name]

    def _add(self, thread: _Thread, value: Any, place: str) -> None:
        events = thread.reader.read(value, strict=True)
        thread.events += [each for each in events if not isinstance(each, NotUnderstood)]
        if shape := next((e.shape for e in events if isinstance(e, NotUnderstood)), None):
            self._found.set_aside.append(f"{place}: not a recorded call or a message: {shape}")


def _are_json_lines(lines: list[str]) -> bool:
    """Told by the form of the lines, since any one of them may be broken."""
    first = next((line.strip() for line in lines if line.strip()), "")
    if first in ("[", "{") or (first.startswith("[") and first.endswith(",")):
        return False
    records = (line.strip("\ufeff\r") for line in lines)
    return any(each[:1] + each[-1:] in ("{}", "[]") for each in records) or first.endswith("}")


def _is_whole(value: Mapping[str, Any]) -> bool:
    if "tool" in value:
        return False
    return is_body(value) or any(isinstance(value.get(key), list) for key in ("contents", "input"))
