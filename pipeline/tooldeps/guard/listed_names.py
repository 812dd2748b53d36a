"""Checks a name against the names that a result or the system prompt listed."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tooldeps.graph.names import name_words
from tooldeps.guard.intake import labelled_line
from tooldeps.guard.ledger import Ledger
from tooldeps.guard.places import ArgumentProfile, ArgumentProfiles
from tooldeps.guard.seen import Seen
from tooldeps.language.lexicon import ENVELOPES
from tooldeps.results.mentions import atoms, lowered

_FEWEST = 3  # names that make a listing
_MOST = 1000
_LONGEST = 100
_NEAR = 75  # of 100
_ALIASES = re.compile(r"\s*[,;]\s*")


class UnlistedName(NamedTuple):
    place: ArgumentProfile
    near: str  # the listed name that is most like it, if one is
    listed_as: str = ""  # another input of the call, whose names do hold it


def unlisted_names(ledger: Ledger, places: ArgumentProfiles) -> Iterator[UnlistedName]:
    given = {
        name: (value, place)
        for name, value in places.arguments.items()
        if isinstance(value, str) and 0 < len(value) <= _LONGEST and _plain(value)
        if _names_a_thing(place := places.at((name,))) and value not in place.offers
    }
    listings = {name: _Listing(ledger, place) for name, (_, place) in given.items()}
    for name, (value, place) in given.items():
        own = listings[name]
        if _plain(value) in own.names:
            continue
        if own.is_given:
            near = own.nearest(value)
            # A result may be one page of many, so a name that was seen anywhere else stands.
            if own.is_stated or (near and not _was_seen(ledger, value)):
                yield UnlistedName(place, near)
        elif not own.names:
            others = (k for k, each in listings.items() if each.is_stated and each.has(value))
            if other := next(others, ""):
                yield UnlistedName(place, "", other)


class _Listing:
    def __init__(self, ledger: Ledger, place: ArgumentProfile) -> None:
        self.names: dict[str, str] = {}  # by plain spelling
        entries: dict[str, Seen] = {}
        producers = {link.producer for link in place.links}
        own = {place.name, " ".join(place.entity)} if place.key == "name" else {place.name}
        for label in sorted({*own, place.key or "name"} - {""}):
            for seen, text in _values_labelled(ledger, label):
                is_name = len(text) <= _LONGEST and not seen.echoes
                if is_name and (label in own or seen.tool in producers):
                    self.names |= {_plain(each): each for each in (text, *_ALIASES.split(text))}
                    entries[_plain(text)] = seen
        if not entries and not producers.isdisjoint(ledger.called):
            entries = {_plain(seen.text): seen for seen in _bare_names(ledger, place, producers)}
            self.names = {plain: seen.text for plain, seen in entries.items()}
        self.is_given = len(entries) >= _FEWEST
        # A list that the user or the application gave is taken to be complete.
        self.is_stated = sum(seen.voice == "user" for seen in entries.values()) >= _FEWEST

    def has(self, value: str) -> bool:
        return _plain(value) in self.names

    def nearest(self, value: str) -> str:
        from rapidfuzz import fuzz, process

        best = process.extract(_plain(value), [*self.names], scorer=fuzz.WRatio, limit=2)
        is_clear = best[0][1] >= _NEAR and (len(best) < 2 or best[0][1] > best[1][1])
        return self.names[best[0][0]] if is_clear else ""


def _names_a_thing(place: ArgumentProfile) -> bool:
    is_word = place.takes in ("name", "id or name", "any", "expression") and not place.is_query
    if place.takes == "expression" and not place.links:
        return False
    may_be_new = place.is_chosen or (place.makes and not place.must_exist)
    return is_word and not may_be_new


def _values_labelled(ledger: Ledger, label: str) -> Iterator[tuple[Seen, str]]:
    yield from ((seen, seen.text) for seen in ledger.labelled(label, _MOST))
    for seen in ledger.in_lines_labelled(label, _MOST):
        if line := labelled_line(seen.text):
            yield seen, line[1].strip("'\"[] ")


def _bare_names(ledger: Ledger, place: ArgumentProfile, producers: set[str]) -> Iterator[Seen]:
    """The items of a list of strings, such as `["orders", ...]` or `{"tables": [...]}`."""
    holders = ENVELOPES | {*place.entity[-1:]}
    for seen in ledger.newest(lambda giver: giver.tool in producers):
        is_item = not seen.label or (seen.listed and name_words(seen.label)[-1] in holders)
        is_name = seen.whole and len(seen.text) <= _LONGEST and not seen.echoes
        if seen.voice == "result" and is_item and is_name:
            yield seen


def _was_seen(ledger: Ledger, value: str) -> bool:
    places = ledger.find(value)
    return any(s.voice in ("user", "written") or (s.whole and s.text == value) for s, _ in places)


def _plain(name: str) -> str:
    return " ".join(atoms(lowered(name)))
