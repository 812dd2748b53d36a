"""Near matches: real ids that an unknown value resembles."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, islice

from tooldeps.graph.names import name_words
from tooldeps.guard.ledger import Ledger
from tooldeps.guard.places import ArgumentProfile
from tooldeps.guard.seen import Seen
from tooldeps.language.lexicon import KEYS
from tooldeps.results.mentions import lowered
from tooldeps.results.values import UUID, addresses_in

_TOKEN = re.compile(r"[#@]?\w(?:[\w.@+-]{0,200}\w)?", re.ASCII)
_PREFIX = re.compile(r"^(?:[A-Za-z]+[-_]|[#A-Z]+(?=\d))")
_WORD = re.compile(r"[a-z]{5,}")
_SHORTEST = 6  # shorter ids differ by one character as a matter of course
_LONG = 12
_HANDLE = re.compile(r"(?:ref|id)=(\w+)")
_HANDLE_NAMES = ("ref", "reference", "target", "handle")
_HEADING = re.compile("h[1-6]")
_CODES = ("key", "code", "number", "reference")
_SCOPE_NAMES = ("name", "login", "full_name")
_MOST_TOOLS = 20


def near_match(ledger: Ledger, value: str) -> str:
    """The one real value that differs by a slip, by case or by being cut short; else ""."""
    if not _SHORTEST <= len(value) <= 200 or " " in value:
        return ""
    lower, most = lowered(value), 1 + (len(value) >= _LONG)
    distances = {
        token: 1
        if len(lower) >= 8 and lowered(token).startswith(lower) and len(token) > len(value)
        else _slips(lower, lowered(token), most)
        for token in {*_tokens(ledger.resembling(value))} - {value}
        if bool(addresses_in(token)) == bool(addresses_in(value))
    }
    least = min(distances.values(), default=most + 1)
    nearest = [token for token, distance in distances.items() if distance == least]
    return nearest[0] if least <= most and len(nearest) == 1 else ""


def shapes_shown(ledger: Ledger, place: ArgumentProfile, called: Iterable[str]) -> set[str]:
    """The shapes of the ids that tools have shown for a place, by its links or its name."""
    handles: set[str] = set()
    if place.takes == "expression" or name_words(place.name)[-1] in _HANDLE_NAMES:
        # Any action may return a page, with handles such as `ref=e7`.
        lines = (seen for tool in islice(called, _MOST_TOOLS) for seen in ledger.returned_by(tool))
        handles = {shape_of(each) for seen in lines for each in _HANDLE.findall(seen.text)} - {""}
    if place.takes == "expression":
        return handles
    shown = chain(
        ledger.labelled(place.name),
        ledger.labelled(place.key) if place.key in _CODES else (),  # `issue_key` is a `key`
        *(ledger.labelled(name) for name in _SCOPE_NAMES if place.is_scope),
        *(ledger.returned_by(link.producer) for link in place.links),
        (seen for seen in ledger.sharing_words(place.name) if _labels(seen, place.name)),
    )
    return handles | {shape_of(token) for token in _tokens(shown)} - {""}


def is_shaped_like_ids(ledger: Ledger, value: str) -> bool:
    """Whether a tool has shown an id with the same prefix, length and kind of characters."""
    tools = islice(sorted(ledger.called), _MOST_TOOLS)
    shown = chain(ledger.labelled("id"), *map(ledger.returned_by, tools))
    keyed = (s for s in shown if not s.label or name_words(s.label)[-1] in KEYS)
    return _outline(value) in map(_outline, _tokens(s for s in keyed if s.voice == "result"))


def prefix_of(token: str) -> str:
    return "" if UUID.fullmatch(token) else "".join(_PREFIX.findall(token))


def _outline(token: str) -> tuple[str, int, bool, bool]:
    prefix = prefix_of(token)
    rest = token[len(prefix) :]
    return (
        prefix,
        len(rest),
        token.isdigit(),
        bool(prefix) or bool(re.fullmatch(r"[\da-f-]+", rest)),
    )


def has_twin(ledger: Ledger, value: str) -> bool:
    """Whether a tool has shown a name that differs by one slip, or only in its digits."""
    if len(value) < _SHORTEST or not shape_of(value):
        return False
    shown = (seen for seen in ledger.resembling(value) if seen.voice == "result")
    outline = re.sub(r"\d", "9", value)
    return any(
        len(token) == len(value)
        and (re.sub(r"\d", "9", token) == outline or _slips(token, value) == 1)
        for token in _tokens(shown)
    )


class RecentWords:
    """The words of the latest results. Plain words are too many for the ledger to index slips."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    @cached_property
    def _by_length(self) -> dict[int, set[str]]:
        texts = (s.text for s in self._ledger.newest() if s.voice == "result" and not s.echoes)
        found = defaultdict(set)
        for word in _WORD.findall(lowered("\n".join(texts))):
            found[len(word)].add(word)
        return found

    def has_slip_of(self, value: str) -> bool:
        for word in _WORD.findall(lowered(value)):
            known = self._by_length[len(word)]
            if word not in known and any(_slips(word, each) == 1 for each in known):
                return True
        return False


def shape_of(token: str) -> str:
    """`HAT041` and `KLM220` have one shape. So have `e7` and `k120`, but not the tag `h1`."""
    if not re.search(r"\d", token) or not re.search(r"[A-Za-z_]", token) or "." in token:
        return ""
    if len(token) < _SHORTEST and not _HEADING.fullmatch(token):
        return re.sub(r"\d+", "9", re.sub(r"(?<![A-Za-z])[a-z](?=\d)", "a", token))
    if len(token) < _SHORTEST:
        return token
    return re.sub(r"\d", "9", re.sub("[A-Z]", "A", re.sub("[a-z]", "a", token)))


def _slips(one: str, other: str, most: int = 1) -> int:
    """The edits between two texts, or `most` + 1 if there are more."""
    from rapidfuzz.distance import OSA  # here, so that a check with no finding starts sooner

    return OSA.distance(one, other, score_cutoff=most)


def _labels(seen: Seen, name: str) -> bool:
    return bool(re.search(rf"(?i)\b{re.escape(name)}\W?[:=]", seen.text))


def _tokens(entries: Iterable[Seen]) -> Iterator[str]:
    for seen in dict.fromkeys(entries):
        if seen.voice in ("user", "result"):
            for token in _TOKEN.findall(seen.text):
                if not seen.is_echo_of(token):
                    yield token
