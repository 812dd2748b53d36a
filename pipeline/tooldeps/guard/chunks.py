"""Cutting content into small JSON texts, so that a check parses only those that hold its value."""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from tooldeps.guard.tables import heading_after
from tooldeps.results.mentions import readings
from tooldeps.results.values import parsed

_SIZE = 4096  # characters
_FEW = 32  # members of a list or an object
_STEPS_KEPT = 4  # of the path to a chunk, which says what its values are
_SEQUENCES = (list, tuple, set, frozenset)
_BLANK = re.compile(r"[\s,;|]|$")
_WHITE_ESCAPE = re.compile(r"\\[ntrbf]")
_HIDING = re.compile(r"\\[ux]|%[0-9A-Fa-f]{2}|&#?\w{1,10};")
_TO_WORDS = bytes(ord(chr(n).lower()) if n < 128 and chr(n).isalnum() else 32 for n in range(256))

Path = tuple[str | None, ...]  # None is a step into a list


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return dict(value)
    return (
        [*value] if isinstance(value, _SEQUENCES) else None if type(value) is bytes else str(value)
    )


_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_plain).encode


def chunks_of(content: Any) -> Iterator[str]:
    pending: list[Iterator[str | tuple[Any, Path]]] = [iter([(content, ())])]
    entered: dict[int, Any] = {}  # holds each container, so that no other takes its address
    while pending:
        item = next(pending[-1], None)
        if item is None:
            pending.pop()
        elif isinstance(item, str):
            yield item
        elif _is_small(item[0]) and (text := _json_at(*item)):
            yield text
        elif isinstance(value := parsed(item[0]), str):
            yield from (_json_at(part, item[1]) for part in _lines(value))
        elif isinstance(value, (Mapping, *_SEQUENCES)) and id(value) not in entered:
            entered[id(value)] = value
            pending.append(_divided(value, item[1][-_STEPS_KEPT:]))


def words_in(text: str) -> bytes:
    """Each run of ASCII letters and digits, in lower case and between spaces, however escaped."""
    forms = [text]
    if not text.isascii() or _HIDING.search(text):
        for _ in range(3):  # the chunk's own escapes, those of JSON in a string, and the text's
            if (plainer := readings(forms[-1])[-1]) != forms[-1]:
                forms.append(plainer)
        forms += readings(text)[:1]
    elif "\\" in text:
        forms.append(_WHITE_ESCAPE.sub(" ", text))
    return f" {' '.join(dict.fromkeys(forms))} ".encode(errors="replace").translate(_TO_WORDS)


def _divided(value: Any, path: Path) -> Iterator[str | tuple[Any, Path]]:
    """Chunks, and the members that are too large for one. A record's small fields stay together."""
    is_map = isinstance(value, Mapping)
    members = [(str(key), each) for key, each in value.items()] if is_map else [*value]
    join: Any = dict if is_map else list
    if len(members) <= _FEW and is_map:
        small = {key: each for key, each in members if _is_small(each) and _json_at(each, ())}
        yield _json_at(dict.fromkeys(key for key, _ in members) | small, path)
        yield from ((each, (*path, key)) for key, each in members if key not in small)
        return
    start, step = 0, 1
    while start < len(members):
        batch = members[start : start + step]
        first = batch[0][1] if is_map else batch[0]
        text = _json_at(join(batch), path) if step > 1 or _is_small(first) else ""
        if text and (len(text) < 4 * _SIZE or step == 1):
            yield text
            start, step = start + step, max(1, min(4 * step, step * _SIZE // len(text)))
        elif step > 1:
            step = 1
        else:
            yield first, (*path, batch[0][0] if is_map else None)
            start += 1


def _is_small(value: Any) -> bool:
    room, pending = _SIZE, [value]
    while pending and room > 0:
        each = pending.pop()
        room -= len(each) + 1 if isinstance(each, str) else 12
        if isinstance(each, Mapping):
            pending += islice(each.values(), _SIZE)
        elif isinstance(each, _SEQUENCES):
            pending += islice(each, _SIZE)
    return room > 0


def _json_at(value: Any, path: Path) -> str:
    """Empty if it cannot be JSON as it is, as with a cycle."""
    for step in reversed(path):
        value = [value] if step is None else {step: value}
    try:
        return _encode(value)
    except (ValueError, TypeError, RecursionError):
        return ""


def _lines(text: str) -> Iterator[str]:
    """Whole lines where they fit, and a table's heading again above each part of it."""
    start, heading = 0, ""
    while start < len(text):
        end = text.rfind("\n", start, start + _SIZE) + 1
        if start + _SIZE >= len(text):
            end = len(text)
        elif end <= start:
            blank = _BLANK.search(text, start + _SIZE)
            end = blank.end() if blank else len(text)
        part = heading + text[start:end]
        yield part
        start, heading = end, heading_after(part)
