"""What a conversation has shown, and who showed it.

Content is kept as chunks of JSON text. Taking it in costs little more than copying it. A lookup
scans the chunks for its words, and only those that hold them are parsed and indexed.
"""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from tooldeps.graph.names import name_words
from tooldeps.guard.chunks import words_in
from tooldeps.guard.intake import Chunk, Giver, entries_in, labelled_line
from tooldeps.guard.seen import Seen
from tooldeps.results.mentions import atoms, lowered, places, readings
from tooldeps.storage.files import parse_json

MAX_BYTES = 256 * 2**20
_MOST_SCANNED = 2000  # of the texts that share a value's rarest word, latest first
_MOST_PLACES = 100
_MOST_RECENT = 64
_MOST_OPENED = 64  # chunks, for one lookup
_MOST_NEAR = 256  # the latest chunks, in which a near match is looked for
_MANY_VALUES = 50  # from here, one pass for all of a call's values is quicker than one for each
_AFFIX = 4
_CHUNK_BYTES = 1000  # what CPython spends on a chunk and its giver, beside its texts
_INDEX_BYTES = 80  # and at most on an index, for each character of its chunk
_ASCII_WORD = re.compile(r"[a-z0-9]+")


class _Index(NamedTuple):
    entries: list[Seen]
    by_key: dict[str, list[Seen]]


class Ledger:
    """Past `max_bytes` it forgets the oldest results first, and what the user said last."""

    def __init__(self, max_bytes: int | None = MAX_BYTES) -> None:
        self.max_bytes = max_bytes
        self.has_forgotten = False
        self.called: set[str] = set()  # the tools that have run and not failed
        self._size = self._opened_size = 0
        self._words: dict[Chunk, bytes] = {}  # oldest first
        self._opened: dict[Chunk, _Index] = {}
        self._holding: dict[bytes, list[Chunk]] = {}
        self._holders_of: dict[str, list[Chunk]] = {}

    def __iter__(self) -> Iterator[Chunk]:
        return iter(self._words)

    def add(self, chunks: Iterable[Chunk]) -> None:
        self._holding, self._holders_of = {}, {}
        for chunk in chunks:
            if (words := self._words.pop(chunk, None)) is None:
                words = words_in(chunk.text)
                self._size += _size_of(chunk, words)
            self._words[chunk] = words
            # A quarter of the bound is left for the indexes.
            if self.max_bytes is not None and self._size > self.max_bytes * 3 // 4:
                self._forget(self.max_bytes * 5 // 8)

    def _forget(self, room: int) -> None:
        for chunk in sorted(self._words, key=lambda each: each.giver.voice == "user"):
            if self._size <= room:
                break
            self._size -= _size_of(chunk, self._words.pop(chunk))
        self.has_forgotten = True

    def prepare(self, values: list[str]) -> None:
        """Get ready for the lookups of one call."""
        self._holding, self._holders_of = {}, {}
        while self.max_bytes is not None and self._opened_size * _INDEX_BYTES > self.max_bytes / 4:
            oldest = next(iter(self._opened))
            del self._opened[oldest]
            self._opened_size -= len(oldest.text)
        if len(values) > _MANY_VALUES:
            found: dict[bytes, list[Chunk]] = {
                probe.strip(): [] for value in values for probe in _probes(lowered(value))[:1]
            }
            for chunk, words in reversed(self._words.items()):
                for word in found.keys() & words.split():
                    found[word].append(chunk)
            self._holding = {b" %b " % word: chunks for word, chunks in found.items()}

    def find(self, value: str) -> Iterator[tuple[Seen, int]]:
        """Each place of a value, in any case: whole fields, then the user's text, then other."""
        lower = lowered(value)
        # Most values come from the last few results, and then the caller stops before any scan.
        probe = b"".join(_probes(lower)[:1])
        last = [c for c, words in islice(reversed(self._words.items()), 4) if probe in words]
        yield from ((seen, 0) for seen in self._latest(last, f"={lower}", _MOST_PLACES))
        chunks = self._holders(lower)
        earlier = (chunk for chunk in chunks if chunk not in last)
        yield from ((seen, 0) for seen in self._latest(earlier, f"={lower}", _MOST_PLACES))
        for prefix in (">", ""):
            found = (
                (seen, start)
                for seen in islice(self._with_words(chunks, prefix, lower), _MOST_SCANNED)
                if lower in (text := lowered(seen.text)) and not (seen.whole and lower == text)
                for start in places(lower, text)
            )
            yield from islice(found, _MOST_PLACES)

    def is_crowded(self, value: str) -> bool:
        """Whether `find` may have missed a place, since all the value's words are so common."""
        lower = lowered(value)
        chunks = self._holders(lower)
        most = _MOST_PLACES if atoms(lower) == [lower] else _MOST_SCANNED
        counts = (sum(1 for _ in self._with_words(chunks, p, lower)) for p in (">", ""))
        return any(count > most for count in counts)

    def sharing_words(self, value: str) -> Iterator[Seen]:
        """Texts that may hold the value with other punctuation."""
        lower = lowered(value)
        for prefix in (">", ""):
            yield from islice(self._with_words(self._holders(lower), prefix, lower), _MOST_RECENT)

    def resembling(self, value: str) -> Iterator[Seen]:
        """Texts that may hold a value which differs by a slip."""
        recent = list(islice(reversed(self._words.items()), _MOST_NEAR))
        for atom in atoms(lowered(value))[:8]:
            head, tail = atom[:_AFFIX], atom[-_AFFIX:]
            for key, part in (
                (atom, head),
                (f">{atom}", head),
                (f"^{head}", head),
                (f"${tail}", tail),
            ):
                probe = part.encode() if part.isascii() else b""
                chunks = (chunk for chunk, words in recent if probe in words)
                yield from self._latest(chunks, key, _MOST_RECENT)

    def labelled(self, name: str, most: int = _MOST_RECENT) -> Iterator[Seen]:
        """The latest fields of this name, in any naming habit."""
        return self._latest(self._naming(name), _label_key(name), most)

    def in_lines_labelled(self, name: str, most: int = _MOST_RECENT) -> Iterator[Seen]:
        """The latest lines of text such as `name: value`."""
        return self._latest(self._naming(name), f";{_label_key(name)}", most)

    def returned_by(self, tool: str) -> Iterator[Seen]:
        """The latest texts with a digit that a tool returned."""
        chunks = (chunk for chunk in reversed(self._words) if chunk.giver.tool == tool)
        return self._latest(chunks, f"@{tool}", _MOST_RECENT)

    def newest(self, keep: Callable[[Giver], bool] = lambda _: True) -> Iterator[Seen]:
        chunks = (chunk for chunk in reversed(self._words) if keep(chunk.giver))
        found = (seen for chunk in chunks for seen in reversed(self._index(chunk).entries))
        return islice(found, _MOST_SCANNED)

    def _naming(self, name: str) -> Iterator[Chunk]:
        stems = [word[:3].encode() for word in name_words(name) if word.isascii()]
        recent = islice(reversed(self._words.items()), _MOST_SCANNED)
        return (chunk for chunk, words in recent if all(stem in words for stem in stems))

    def _holders(self, lower: str) -> list[Chunk]:
        """The chunks to open for a value, latest first."""
        if lower not in self._holders_of:
            first, *others = _probes(lower) or [b""]
            if first not in self._holding:
                every = reversed(self._words.items())
                self._holding[first] = [chunk for chunk, words in every if first in words]
            found = self._holding[first]
            for probe in others:
                found = [chunk for chunk in found if probe in self._words[chunk]]
            if not first:
                parts = atoms(lower)
                texts = ((chunk, lowered(" ".join(readings(chunk.text)))) for chunk in found)
                found = [c for c, text in texts if "\\u" in text or all(p in text for p in parts)]
            self._holders_of[lower] = _likeliest(found, lower)
        return self._holders_of[lower]

    def _with_words(self, chunks: list[Chunk], prefix: str, lower: str) -> Iterator[Seen]:
        keys = [prefix + atom for atom in atoms(lower)]
        for chunk in chunks:
            if (chunk.giver.voice == "user") == bool(prefix) or chunk.giver.voice == "entries":
                by_key = self._index(chunk).by_key
                yield from reversed(min((by_key.get(key, []) for key in keys), key=len, default=[]))

    def _latest(self, chunks: Iterable[Chunk], key: str, most: int) -> Iterator[Seen]:
        lists = (self._index(each).by_key.get(key, ()) for each in islice(chunks, 3 * _MOST_OPENED))
        return islice(chain.from_iterable(map(reversed, lists)), most)

    def _index(self, chunk: Chunk) -> _Index:
        if (index := self._opened.pop(chunk, None)) is None:
            content = parse_json(chunk.text, "The guard's ledger")
            index = _Index([*dict.fromkeys(entries_in(chunk.giver, content))], {})
            for seen in index.entries:
                for key in _keys_of(seen):
                    index.by_key.setdefault(key, []).append(seen)
            self._opened_size += len(chunk.text)
        self._opened[chunk] = index
        return index


def _size_of(chunk: Chunk, words: bytes) -> int:
    return _CHUNK_BYTES + sys.getsizeof(chunk.text) + len(words) + chunk.giver.size


def _probes(lower: str) -> list[bytes]:
    """The longest first, since it is the likeliest to be rare."""
    words = sorted(dict.fromkeys(_ASCII_WORD.findall(lower)), key=len, reverse=True)
    return [f" {word} ".encode() for word in words[:8]]


def _likeliest(chunks: list[Chunk], lower: str) -> list[Chunk]:
    """Of too many: the user's, those in which the value is a whole field, and the latest."""
    if len(chunks) <= _MOST_OPENED:
        return chunks
    field = re.compile(rf'{re.escape(lower)}(?:"|[,}}\]])', re.IGNORECASE * (not lower.isdigit()))
    said = (chunk for chunk in chunks if chunk.giver.voice == "user")
    whole = (
        chunk
        for chunk in chunks
        if any(chunk.text[each.start() - 1] in '":[,' for each in field.finditer(chunk.text))
    )
    kept = (islice(each, _MOST_OPENED) for each in (said, whole, iter(chunks)))
    return [*dict.fromkeys(chain(*kept))]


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
    elif seen.voice != "written" and (line := labelled_line(seen.text)):
        keys.add(f";{_label_key(line[0])}")
    return keys


def _label_key(name: str) -> str:
    return ":" + " ".join(name_words(name))
