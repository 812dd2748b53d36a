"""What a conversation has shown, indexed so that a lookup costs the same at any length."""

from collections.abc import Iterator
from itertools import chain, islice, pairwise
from typing import Literal, NamedTuple

from tooldeps.graph.names import name_words
from tooldeps.results.mentions import atoms, lowered, places

# `key` is a field's name. `written` is what the model sent to a write that went through.
# `disputed` is only in saved guards of release 0.2, and vouches for nothing.
Voice = Literal["user", "result", "key", "written", "disputed"]

MAX_BYTES = 256 * 2**20
_MOST_SCANNED = 2000  # of the texts that share a value's rarest word, latest first
_MOST_PLACES = 100
_MOST_RECENT = 64
_AFFIX = 4
# Upper estimates of what CPython spends on an entry, on a key of the index, and on a use of one.
_ENTRY_BYTES = 400
_KEY_BYTES = 220
_PLACE_BYTES = 24


class Seen(NamedTuple):
    """One field of a result, or one line of text."""

    text: str
    voice: Voice
    tool: str = ""
    label: str = ""  # the name of its field
    parent: str = ""  # the name of the field around that
    whole: bool = False  # whether it is all of a field
    listed: bool = False  # whether the field holds several
    echoes: tuple[str, ...] = ()  # those of its `fragments` that the call itself had sent

    def is_echo_of(self, value: str) -> bool:
        return bool(self.echoes) and fragments(value).issubset(self.echoes)


def fragments(text: str) -> set[str]:
    """Words and pairs of words, so that `1_5` is no echo of `5_1`."""
    words = atoms(lowered(text))
    return {*words, *map(" ".join, pairwise(words))}


class Ledger:
    """Past `max_bytes` it forgets a quarter: the prose of results first, and the oldest first."""

    def __init__(self, max_bytes: int | None = MAX_BYTES) -> None:
        self.max_bytes = max_bytes
        self.has_forgotten = False
        self._clear()

    def _clear(self) -> None:
        self.size = 0
        self._sizes: dict[Seen, int] = {}  # oldest first
        self._index: dict[str, list[Seen]] = {}

    def __iter__(self) -> Iterator[Seen]:
        return iter(self._sizes)

    def add(self, seen: Seen) -> None:
        if seen in self._sizes:
            self._sizes[seen] = self._sizes.pop(seen)
            return
        keys, known = _keys_of(seen), len(self._index)
        for key in keys:
            self._index.setdefault(key, []).append(seen)
        letters = len(seen.text) * 4 + len(seen.tool) + len(seen.label) + len(seen.parent)
        size = _ENTRY_BYTES + _PLACE_BYTES * len(keys)
        size += _KEY_BYTES * (len(self._index) - known + len(seen.echoes))
        self._sizes[seen] = size = size + letters * (1 if seen.text.isascii() else 4)
        self.size += size
        if self.max_bytes is not None and self.size > self.max_bytes:
            self._forget(self.size - self.max_bytes * 3 // 4)

    def _forget(self, excess: int) -> None:
        kept = self._sizes
        # The newest half of the prose outlasts old values, or a full ledger would learn no text.
        prose = [seen for seen in kept if seen.voice != "user" and not _may_identify(seen)]
        for seen in chain(prose[: len(prose) // 2], list(kept)):
            if excess <= 0:
                break
            excess -= kept.pop(seen, 0)
        self.has_forgotten = True
        self._clear()
        for seen in kept:
            self.add(seen)

    def find(self, value: str) -> Iterator[tuple[Seen, int]]:
        """Each place of a value, in any case: whole fields, then the user's text, then other."""
        lower = lowered(value)
        yield from ((seen, 0) for seen in self._latest(f"={lower}", _MOST_PLACES))
        for prefix in (">", ""):
            found = (
                (seen, start)
                for seen in self._latest(self._rarest(prefix, lower), _MOST_SCANNED)
                if lower in (text := lowered(seen.text)) and not (seen.whole and lower == text)
                for start in places(lower, text)
            )
            yield from islice(found, _MOST_PLACES)

    def is_crowded(self, value: str) -> bool:
        """Whether `find` may have missed a place, since all the value's words are so common."""
        lower = lowered(value)
        most = _MOST_PLACES if atoms(lower) == [lower] else _MOST_SCANNED
        return any(len(self._index.get(self._rarest(p, lower), ())) > most for p in (">", ""))

    def sharing_words(self, value: str) -> Iterator[Seen]:
        """Texts that may hold the value with other punctuation."""
        for prefix in (">", ""):
            yield from self._latest(self._rarest(prefix, lowered(value)), _MOST_RECENT)

    def resembling(self, value: str) -> Iterator[Seen]:
        """Texts that may hold a value which differs by a slip."""
        for atom in atoms(lowered(value))[:8]:
            for key in (atom, f">{atom}", f"^{atom[:_AFFIX]}", f"${atom[-_AFFIX:]}"):
                yield from self._latest(key, _MOST_RECENT)

    def labelled(self, name: str) -> Iterator[Seen]:
        """The latest fields of this name, in any naming habit."""
        return self._latest(_label_key(name), _MOST_RECENT)

    def returned_by(self, tool: str) -> Iterator[Seen]:
        """The latest texts with a digit that a tool returned."""
        return self._latest(f"@{tool}", _MOST_RECENT)

    def newest(self) -> Iterator[Seen]:
        return islice(reversed(self._sizes), _MOST_SCANNED)

    def _latest(self, key: str, most: int) -> Iterator[Seen]:
        return islice(reversed(self._index.get(key, ())), most)

    def _rarest(self, prefix: str, lower: str) -> str:
        keys = (prefix + atom for atom in atoms(lower))
        return min(keys, key=lambda key: len(self._index.get(key, ())), default="")


def _keys_of(seen: Seen) -> set[str]:
    lower = lowered(seen.text)
    words = atoms(lower)
    keys = {f"={lower}"} if seen.whole else set()
    if not (seen.whole and words == [lower]):
        keys.update([f">{word}" for word in words] if seen.voice == "user" else words)
    for word in words:
        if not word.isalpha():
            keys.add(f"@{seen.tool}")
        if len(word) > _AFFIX + (7 if word.isalpha() else 1):
            keys.update((f"^{word[:_AFFIX]}", f"${word[-_AFFIX:]}"))
    if seen.whole and seen.label and seen.voice != "written":
        keys.add(_label_key(seen.label))
    return keys


def _label_key(name: str) -> str:
    return ":" + " ".join(name_words(name))


def _may_identify(seen: Seen) -> bool:
    return seen.whole and " " not in seen.text
