"""Locates each value of a recorded call by its path, with no data in the path."""

import re
from collections import Counter
from collections.abc import Container, Iterator, Set
from dataclasses import dataclass
from functools import reduce
from typing import Any

from tooldeps.language.lexicon import (
    CONTENT_NOUNS,
    ENVELOPES,
    ID_KEYS,
    KEYS,
    MEASURE_WORDS,
    PERSON_WORDS,
    RELATIVE_NOUNS,
    word_set,
)
from tooldeps.language.words import is_plural, split_words, terms
from tooldeps.results.values import LONGEST_VALUE, could_be_key, is_distinctive, text_of, walk
from tooldeps.schemas.paths import Location, child_path

EACH_ITEM = "[*]"
EACH_ENTRY = ".*"
_MAX_DEPTH = 32

_FIELD_NAME = re.compile(r"[@$_]*[^\W\d](?:[^\W\d]|[-.]){0,48}")
# Words that name fields in any API, and never a person or a project.
_FIELD_WORDS = KEYS | ENVELOPES | CONTENT_NOUNS | MEASURE_WORDS | PERSON_WORDS | RELATIVE_NOUNS
_FIELD_WORDS |= word_set("at on by seq sku active enabled archived created updated label tag")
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
    nesting: set[Location] = set()  # the objects with a named field that is an object too
    repeated = repeated_keys(value)
    for at, item in walk(value):
        if len(at) > _MAX_DEPTH:
            continue
        if isinstance(item, dict):
            fields[at] = field_names(item, vocabulary, repeated.get(id(item), ()))
            if any(isinstance(item[key], dict) for key in fields[at]):
                nesting.add(at)
            yield from ((at, key, None) for key in item if key not in fields[at])
        elif as_text(item):
            steps = tuple(_step(key, fields.get(at[:n])) for n, key in enumerate(at))
            # Beside named fields, `.*` would select those too.
            is_among_fields = (steps[-1:] == (EACH_ENTRY,) and fields[at[:-1]]) or any(
                step == EACH_ENTRY and at[:n] in nesting for n, step in enumerate(steps)
            )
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

    Those are the keys that a schema declares or that are made of the catalog's words. A key that
    is only `repeated` across records needs more, since a table may have a column for each person.
    """
    is_lower_case = any(key.islower() for key in entries)

    def is_known(key: str) -> bool:
        if key in vocabulary:
            return True
        if not _FIELD_NAME.fullmatch(key) or is_distinctive(key) or not (words := terms(key)):
            return False
        if set(words) <= _FIELD_WORDS:
            return key in repeated or set(words) <= vocabulary
        if is_lower_case and key.istitle():  # `Bill` beside `id`
            return False
        has_the_form = words[-1] in _FIELD_WORDS or words[0] in ("is", "has")
        return set(words) <= vocabulary or (key in repeated and has_the_form and "." not in key)

    known = set(filter(is_known, entries))
    unknown = Counter(_form(entries[key]) for key in entries.keys() - known)
    if unknown and _is_a_table(entries):  # then `bill` is a name, though the catalog has bills
        return {key for key in known if not _may_be_a_name(key)}
    # What points to another record is a field, unless other such keys stand beside it.
    return known | {
        key
        for key, value in entries.items()
        if key in repeated
        and re.fullmatch("[a-z][A-Za-z_]{0,30}", key)
        and unknown[_form(value)] == 1
        and _has_an_id(value)
    }


def _may_be_a_name(key: str) -> bool:
    return len(split_words(key)) == 1 and not is_plural(key) and key not in _FIELD_WORDS


def _is_a_table(entries: dict[str, Any]) -> bool:
    """Several entries that are alike, and none of them a key of the whole."""
    forms = set(map(_form, entries.values()))
    is_alike = len(entries) > 2 and len(forms) == 1 and forms.isdisjoint((str, list))
    return is_alike and KEYS.isdisjoint(word for key in entries for word in terms(key)[-1:])


def _form(value: Any) -> object:
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return list, frozenset(value[0])
    return frozenset(value) if isinstance(value, dict) else type(value)


def _has_an_id(value: Any) -> bool:
    value = value[0] if isinstance(value, list) and value else value
    if isinstance(value, dict):
        return not ID_KEYS.isdisjoint(map(str.lower, value))
    return isinstance(value, str) and is_distinctive(value)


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
