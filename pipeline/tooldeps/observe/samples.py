"""The results that the exploration holds in memory, and the values in them."""

import re
from collections import defaultdict
from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from functools import cached_property, reduce
from operator import getitem
from typing import Any, NamedTuple

from tooldeps.language.lexicon import word_set
from tooldeps.language.words import Phrase, is_plural, split_words, terms
from tooldeps.observe.wants import Kin, OpenArgument, Target
from tooldeps.results.page_marks import records_in
from tooldeps.results.result_fields import layout_of
from tooldeps.results.same_record import OWN_KEYS, item_of
from tooldeps.results.sightings import as_text, placed_values, values_in
from tooldeps.results.values import text_of
from tooldeps.schemas.paths import Location, name_at
from tooldeps.support.loose import as_dict, as_list

CREDENTIALS = word_set("token secret password credential credentials otp nonce")

_LONGEST_KEY = 300
_MOST_SAMPLES, _MOST_EMPTY = 12, 3  # of one operation
# A result is untrusted, and a tool that is given an address would fetch it.
_NO_KEY = re.compile(r"(?i)^\s*(https?|ftps?|wss?|file):|^//|\n|^\d{4}-\d\d-\d\d[T ]\d|\*\*\*")


class Source(NamedTuple):
    """A field of an operation's result. With no path, the ids in its prose."""

    producer: Target
    path: str | None


@dataclass(eq=False, slots=True)
class Sample:
    producer: Target
    result: Any
    bound: Mapping[Kin, Any]  # the values that led to it: its scope
    picks: dict[str | None, list["SeenValue"]] = field(default_factory=dict)  # by path


@dataclass(eq=False)
class SeenValue:
    """One value of one result."""

    sample: Sample
    at: Location
    value: Any

    @cached_property
    def text(self) -> str:
        return text_of(self.value)

    @property
    def words(self) -> Phrase:
        return terms(name_at(self.at))

    @cached_property
    def record(self) -> Mapping[str, Any]:
        holder = reduce(getitem, self.at[:-1], self.sample.result)
        return holder if self.at and isinstance(holder, dict) else {}

    @cached_property
    def item(self) -> Mapping[str, Any]:
        """The listed record that the value is in, perhaps as a field of one of its parts."""
        holder = reduce(getitem, item_of(self.at), self.sample.result)
        return holder if self.at and isinstance(holder, dict) else {}

    @cached_property
    def others(self) -> list[Mapping[str, Any]]:
        """The records that are listed beside its own."""
        place = item_of(self.at)
        listed = reduce(getitem, place[:-1], self.sample.result) if place else None
        return [
            each for each in as_list(listed) if isinstance(each, dict) and each is not self.item
        ]

    @cached_property
    def has_twin(self) -> bool:
        """Whether another field of its record has the same value: no call tells them apart."""
        return self.text in self._rivals

    @cached_property
    def has_neighbour(self) -> bool:
        """Whether another field counts in the same range, so that its values may work by luck."""
        start = self.text[: len(self.text) // 2]
        return any(len(each) == len(self.text) and each.startswith(start) for each in self._rivals)

    @cached_property
    def _rivals(self) -> set[str]:
        """The values that may be the record's key too: all but counts, and its parts' keys."""
        own = self.at[len(item_of(self.at)) :]
        fields: list[tuple[Location, Any]] = [((name,), value) for name, value in self.item.items()]
        fields += [((*own[:-1], name), value) for name, value in self.record.items()]
        fields += [
            ((name, key), value)
            for name, part in self.item.items()
            for key, value in as_dict(part).items()
            if key.lower() in OWN_KEYS
        ]
        texts = (as_text(v) for at, v in fields if at != own and not _is_a_count(name_at(at)))
        return set(filter(None, texts))

    def is_echo(self, want: OpenArgument) -> bool:
        return text_of(self.sample.bound.get(want.kin, "")) == self.text


class Samples:
    def __init__(self) -> None:
        self._held: defaultdict[Target, list[Sample]] = defaultdict(list)
        self._paths: defaultdict[Target, dict[Any, str | None]] = defaultdict(dict)  # by layout

    def add(self, of: Target, result: Any, bound: Mapping[Kin, Any], vocabulary: Set[str]) -> None:
        held = self._held[of]
        # What looks like an empty page may be a record with an empty list among its fields.
        if not result or len(held) >= (_MOST_EMPTY if is_empty(result) else _MOST_SAMPLES):
            return
        sample = Sample(of, result, bound)
        found: list[tuple[str | None, Location, Any]] = [
            (position.path, at, value)
            for at, value, position in placed_values(result, vocabulary)
            if CREDENTIALS.isdisjoint(terms(name_at(at))[-1:])
            and not (at == () and " " in str(value))
        ]
        if isinstance(result, str) or (isinstance(result, dict) and len(result) == 1):
            prose = result if isinstance(result, str) else next(iter(result.values()))
            tokens = values_in(prose, vocabulary) if isinstance(prose, str) else ()
            found += [(None, (), token) for token, place in tokens if place is None]
        for path, at, value in found:
            if len(text := text_of(value)) <= _LONGEST_KEY and not _NO_KEY.search(text):
                known = self._paths[of].setdefault(path and layout_of(path), path)
                sample.picks.setdefault(known, []).append(SeenValue(sample, at, value))
        held.append(sample)

    @property
    def producers(self) -> list[Target]:
        return [target for target, held in self._held.items() if held]

    def of(self, producer: Target) -> list[Sample]:
        return self._held.get(producer, [])

    def sources(self, producer: Target) -> list[Source]:
        return [Source(producer, path) for path in self._paths.get(producer, {}).values()]

    def as_seen(self, source: Source) -> Source:
        """With the spelling of its path that the samples use."""
        paths = self._paths.get(source.producer, {})
        return source._replace(path=paths.get(source.path and layout_of(source.path), source.path))

    def picks(self, source: Source) -> list[SeenValue]:
        return [pick for s in self.of(source.producer) for pick in s.picks.get(source.path, ())]


def _is_a_count(name: str) -> bool:
    last = "".join(split_words(name)[-1:])
    return is_plural(last) or last in ("count", "total", "size", "version")


def is_empty(result: Any) -> bool:
    """Nothing, or a page with no records."""
    return result in (None, "", {}) or records_in(result) == []
