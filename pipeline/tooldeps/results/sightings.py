"""Locates each value of a recorded call by its path, with no data in the path."""

import re
from collections import Counter
from collections.abc import Container, Iterator, Set
from dataclasses import dataclass
from functools import reduce
from typing import Any

from tooldeps.language.lexicon import KEYS
from tooldeps.language.words import terms
from tooldeps.results.values import LONGEST_VALUE, could_be_key, is_distinctive, text_of, walk
from tooldeps.schemas.paths import Location, child_path

EACH_ITEM = "[*]"
EACH_ENTRY = ".*"
_MAX_DEPTH = 32

_FIELD_NAME = re.compile(r"[@$_]*[^\W\d](?:[^\W\d]|[-.]){0,48}")
_CODE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[A-Za-z\d]{5,7}")
# A word with its version, a measure, or a quarter: oauth2, SHA256, 16rem, 16GiB, gpt4o, 2031Q4.
_TERM = re.compile(
    r"[A-Za-z][a-z]+\d+[a-z]?|(?i:sha|utf|base|aes|rsa|iso|u?int|http|ipv|tls|fy)\d+"
    r"|\d+([a-z]+|[KMGT]i?B|[QH]\d)"
)
_NAME = re.compile(r"[#@]?\w[\w./-]{2,63}")
_ROUND_OR_DATED = re.compile(r"\d+00|(19|20)\d\d([-/.T][-/.T\d]+)?|\d+[./]\d+(/\d+)?")
_TOKEN = re.compile(r"[\w@][\w@.:/+=-]*[\w=]")


@dataclass(frozen=True, slots=True)
class Position:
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


def values_in(value: Any, vocabulary: Set[str]) -> Iterator[tuple[str, Position | None]]:
    """Yield each string and whole number, with its place if a JSONPath can select it."""
    # A reply may be prose, or several blocks of which some are.
    for block in value if isinstance(value, list) else [value]:
        if isinstance(block, str) and len(block.split(maxsplit=1)) > 1:
            tokens = _TOKEN.findall(block)
            yield from ((token, None) for token in tokens if is_telling(token, vocabulary))
            if block is value:
                return
    for _, item, position in _scalars(value, vocabulary):
        yield text_of(item), position


def placed_values(value: Any, vocabulary: Set[str]) -> Iterator[tuple[Location, Any, Position]]:
    """Each string and whole number that a JSONPath can select, as it is, with where it is."""
    return ((at, item, place) for at, item, place in _scalars(value, vocabulary) if place)


def _scalars(value: Any, vocabulary: Set[str]) -> Iterator[tuple[Location, Any, Position | None]]:
    """A key that may be data comes too, with no position."""
    fields: dict[Location, Set[str]] = {}
    repeated = repeated_keys(value)
    for at, item in walk(value):
        if len(at) > _MAX_DEPTH:
            continue
        if isinstance(item, dict):
            fields[at] = field_names(item, vocabulary, repeated.get(id(item), ()))
            yield from ((at, key, None) for key in item if key not in fields[at])
        elif as_text(item):
            steps = tuple(_step(key, fields.get(at[:n])) for n, key in enumerate(at))
            # Beside named fields, `.*` would select those too.
            is_among_fields = steps[-1:] == (EACH_ENTRY,) and fields[at[:-1]]
            yield at, item, None if is_among_fields else Position(steps)


def is_telling(value: str, vocabulary: Set[str]) -> bool:
    """Whether a value would not turn up twice by chance: an id, or a short code such as Q4KMZT."""
    is_code = _CODE.fullmatch(value) and not _TERM.fullmatch(value)
    return is_distinctive(value) or bool(is_code and value.lower() not in vocabulary)


def could_be_name(value: str) -> bool:
    """One word, code or number of some length. Where many take one route, that is no chance."""
    return bool(_NAME.fullmatch(value)) and not _ROUND_OR_DATED.fullmatch(value)


def _step(key: str | int, fields: Set[str] | None) -> str:
    return EACH_ITEM if fields is None else str(key) if key in fields else EACH_ENTRY


def as_text(value: Any) -> str | None:
    """Booleans, fractions and long texts identify nothing."""
    is_fraction = isinstance(value, float) and not value.is_integer()
    text = text_of(value) if could_be_key(value) and not is_fraction else ""
    return text if 0 < len(text) <= LONGEST_VALUE else None


def field_names(
    entries: dict[str, Any], vocabulary: Set[str], repeated: Container[str]
) -> Set[str]:
    """The keys that are surely names of fields, and not data as in `{"alice": {...}}`.

    Those are the keys that a schema declares, that are made of the catalog's words, or that are
    `repeated` across records.
    """
    return {
        key
        for key in entries
        if key in vocabulary
        or (
            _FIELD_NAME.fullmatch(key)
            and not is_distinctive(key)
            and (key in repeated or set(terms(key)) <= vocabulary)
        )
    }


def repeated_keys(value: Any) -> dict[int, Set[str]]:
    """For each record of a list, by its `id()`, the keys that other records of the list have too.

    Rows that have nothing else in common may be a table with a column for each person.
    """
    found: dict[int, Set[str]] = {}
    for _, members in walk(value):
        records = [m for m in members if isinstance(m, dict)] if isinstance(members, list) else []
        counts = Counter(key for record in records for key in record)
        shared = {key for key, count in counts.items() if count > 1}
        if any(not KEYS.isdisjoint(terms(key)[-1:]) for key in shared):
            found |= dict.fromkeys(map(id, records), shared)
    return found


def _extended(path: str, step: str) -> str:
    return path + step if step in (EACH_ITEM, EACH_ENTRY) else child_path(path, step)
