"""The values inside a recorded call: where each sits, and whether a repeat can be chance."""

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass
from functools import reduce
from typing import Any

from tooldeps.language.words import terms
from tooldeps.schemas.paths import child_path

EACH_ITEM = "[*]"
EACH_ENTRY = ".*"
_MAX_DEPTH = 32
_LONGEST_VALUE = 2000

_FIELD_NAME = re.compile(r"[@$_]*[^\W\d](?:[^\W\d]|[-.]){0,48}")
# Dates, times, versions, small or round numbers, and names such as sha256.
_COMMON = re.compile(
    r"\d{4}[-/]\d\d[-/]\d\d(?:[T ][\d:.,]+ ?(?:Z|[-+][\d:]+)?)?|\d\d?:\d\d[\d:.]*"
    r"|v?\d{1,3}(?:\.\d+)+|-?\d{1,5}|\d{1,3}0{3,}|(?i:sha|utf|base|aes|rsa|iso|int|float)-?\d[-\d]*"
)
_TOKEN = re.compile(r"[\w@][\w@.:/+=-]*[\w=]")


@dataclass(frozen=True, slots=True)
class Place:
    """A position in a JSON value. It holds field names and wildcards, never data."""

    steps: tuple[str, ...]

    @property
    def path(self) -> str:
        return reduce(_extended, self.steps, "$")

    @property
    def many(self) -> bool:
        return EACH_ITEM in self.steps or EACH_ENTRY in self.steps

    @property
    def fields(self) -> list[str]:
        return [step for step in self.steps if step not in (EACH_ITEM, EACH_ENTRY)]


def is_distinctive(value: str) -> bool:
    """Whether a value is too particular to turn up twice by chance."""
    if len(value) < 5 or " " in value or _COMMON.fullmatch(value):
        return False
    if "@" in value[1:] or "://" in value:
        return True
    digits = sum(map(str.isdigit, value))
    if digits >= 3 or (digits and len(value) >= 8):
        return True
    case_changes = len(re.findall(r"[a-z][A-Z]", value))
    return len(value) >= 12 and case_changes * 4 >= len(value)


def values_in(value: Any, vocabulary: Set[str]) -> Iterator[tuple[str, Place | None]]:
    """Yield each string and whole number, with its place if a JSONPath can select it."""
    if isinstance(value, str) and len(value.split(maxsplit=1)) > 1:
        yield from ((token, None) for token in _TOKEN.findall(value) if is_distinctive(token))
        return
    pending: list[tuple[Any, tuple[str, ...]]] = [(value, ())]
    while pending:
        value, steps = pending.pop()
        if (text := as_text(value)) is not None:
            yield text, Place(steps)
        elif len(steps) >= _MAX_DEPTH:
            continue
        elif isinstance(value, list):
            pending.extend((item, (*steps, EACH_ITEM)) for item in value)
        elif isinstance(value, dict):
            fields = _field_names(value, vocabulary)
            yield from ((key, None) for key in value if key not in fields)
            pending.extend(
                (item, (*steps, key if key in fields else EACH_ENTRY))
                for key, item in value.items()
            )


def as_text(value: Any) -> str | None:
    """One spelling for 42 and "42". Booleans, fractions and long texts identify nothing."""
    if type(value) is int or (type(value) is float and value.is_integer()):
        return str(int(value))
    return value if isinstance(value, str) and 0 < len(value) <= _LONGEST_VALUE else None


def _field_names(entries: dict[str, Any], vocabulary: Set[str]) -> Set[str]:
    """Tell an object's field names from keys that are data, as in {"alice": {...}}.

    A name with a word that the catalog never uses passes only beside familiar names, in an
    object that does not look like a table, and when it is not also a value nearby.
    """
    declared = {key for key in entries if key in vocabulary}
    named = declared | {k for k in entries if _FIELD_NAME.fullmatch(k) and not is_distinctive(k)}
    familiar = declared | {key for key in named if set(terms(key)) <= vocabulary}
    if all(isinstance(item, dict) for item in entries.values()):
        return familiar
    if not any(word in vocabulary for key in named for word in terms(key)):
        return familiar
    return familiar | {key for key in named if not _repeats(key, entries[key])}


def _repeats(key: str, item: Any) -> bool:
    return key in item.values() if isinstance(item, dict) else key == item


def _extended(path: str, step: str) -> str:
    return path + step if step in (EACH_ITEM, EACH_ENTRY) else child_path(path, step)
