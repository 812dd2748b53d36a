"""Traces the provenance of one argument: the user, a result, the schema, or nowhere."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

from tooldeps.guard.counts import number_doubt
from tooldeps.guard.entities import EntityCheck, label_at
from tooldeps.guard.ledger import Ledger
from tooldeps.guard.references import IdArgument
from tooldeps.guard.seen import Seen
from tooldeps.guard.verdict import Origin
from tooldeps.language.lexicon import word_set
from tooldeps.language.words import is_plural
from tooldeps.results.mentions import atoms, lowered, readings, stands_alone
from tooldeps.results.values import (
    UUID,
    addresses_in,
    is_distinctive,
    is_plain_word,
    looks_like_id,
    looks_random,
    uuid_spellings,
)

# Names that so many systems start with that they need no lookup.
_USUAL = word_set("main master head origin default public root me self primary latest all . .. / *")
STAND_INS = word_set("0 -1 me self default primary root head current")
_HEX = re.compile(r"[0-9a-f]{7,}", re.IGNORECASE)
_JOINED_WORDS = re.compile(r"[\w-]+")
_POINTED = re.compile(r"\d{10}\.\d+")
_NUMBERED = re.compile(r"([#A-Za-z_-]{0,12})0*([1-9]\d*)")
_CUT_OFF = re.compile(r"(?:\.\.\.|\u2026).{0,12}(?:truncat|omitted|more char|cut off)", re.I)
_RANDOM_REST = re.compile(r"-(?=[\w-]*[A-Z])(?=[\w-]*[a-z])(?=[\w-]*\d)[\w-]{4}")
_SEGMENTS = re.compile(r"[/\\:#?&=]+")
_FIXED = re.compile(r"[a-z]+(?:[A-Z][a-z]+)*|[a-z._-]+|[A-Z][a-z]+(?:[A-Z][a-z]+)*|v\d")
_ANCESTRY = re.compile(r"(?<=\w)(?:(?:[~^]\d{0,4}){1,9}(?:$|\.{2,3})|\.{2,3}(?=\w))")
_FILE = re.compile(r"[\w./ -]*\w\.[A-Za-z]{2,5}")
_MOST_PARTS = 1000


class Strength(IntEnum):
    NONE = 0
    DOUBTFUL = 1
    OTHER = 2  # seen only as another entity's id
    SEEMS_OTHER = 3
    SOUND = 4


@dataclass(frozen=True, slots=True)
class Grounds:
    strength: Strength
    origin: Origin = "nowhere"
    tool: str = ""
    why: str = ""  # the doubt, or the other entity


NOWHERE = Grounds(Strength.NONE)
_COMPLETED = "has more digits than the user gave"
A_WORD = "holds a word of the user's, but takes an id"


class Tracer:
    """Traces the values of one place of a call."""

    def __init__(self, ledger: Ledger, wanted: EntityCheck) -> None:
        self._ledger = ledger
        self._wanted = wanted

    def trace(self, reference: IdArgument) -> Grounds:
        if reference.place.key in ("sha", "hash") and _FILE.fullmatch(reference.text):
            return Grounds(Strength.OTHER, why="a file's path, where a hash belongs")
        found = self._whole(reference, reference.text)
        if found.strength is Strength.NONE and (parts := _parts(reference)):
            found = min((self._whole(reference, part) for part in parts), key=_strength)
            if (
                found.strength in (Strength.OTHER, Strength.SEEMS_OTHER)
                and "," not in reference.text
            ):
                return Grounds(Strength.SOUND, found.origin, found.tool)  # `teams/1/users/2`
        return found

    def _whole(self, reference: IdArgument, text: str) -> Grounds:
        forms = readings(text)
        best = NOWHERE
        for spelling in dict.fromkeys(each for form in forms for each in uuid_spellings(form)):
            best = max(best, self._spelled(reference, spelling), key=_strength)
            if best.strength is Strength.SOUND:
                return best
        if text in reference.place.offers or (reference.form != "id" and text.lower() in _USUAL):
            return Grounds(Strength.SOUND, "schema")
        if best.strength <= Strength.DOUBTFUL:
            best = max(best, *self._respelled(reference, forms[-1]), NOWHERE, key=_strength)
        if best is NOWHERE and text.lower() in STAND_INS:
            return _doubt(None, "is no id that was given, though some tools take it for a default")
        if best is NOWHERE and self._ledger.is_crowded(text):
            return _doubt(None, "is too common a value to trace")
        return best

    def _spelled(self, reference: IdArgument, text: str) -> Grounds:
        best = other = mentioned = NOWHERE
        is_other_key = False
        keyed: dict[str, Grounds] = {}  # by tool, where it was in a list or the key of a map
        for seen, start in self._ledger.find(text):
            found = self._judged(reference, text, seen, start)
            if found.strength is Strength.SOUND and reference.identifies:
                likeness = self._wanted.likeness(seen, start)
                # That the user said "ticket 12" does not make its number its id.
                is_other_key |= likeness.is_same_record
                is_brief = _is_brief(text) and not is_other_key
                is_enough = is_brief or (seen.voice == "user" and other is NOWHERE)
                if likeness.fit == "fits" or (likeness.fit == "unknown" and is_enough):
                    return found
                if likeness.fit != "unknown":
                    is_sure = likeness.fit == "other" and reference.form == "id"
                    strength = Strength.OTHER if is_sure else Strength.SEEMS_OTHER
                    named = Grounds(strength, found.origin, found.tool, likeness.seen_as)
                    # A field outweighs a line of text that says the same with less certainty.
                    pick = min if named.why == other.why else max
                    other = pick(other, named, key=_strength)
                    continue
                if seen.voice == "result" and seen.text != text:  # in a link, or in a sentence
                    mentioned = found
                    continue
                if seen.listed and seen.whole and seen.voice == "result":
                    keyed[seen.tool] = found
                    continue
            elif found.strength is Strength.SOUND:
                return found
            best = max(best, found, key=_strength)
        if other is not NOWHERE:
            keyed.pop(other.tool, None)  # the record beside it says what it is
        else:
            best = max(best, mentioned, key=_strength)
        best = max(best, *keyed.values(), NOWHERE, key=_strength)
        if other is not NOWHERE and best.strength is Strength.SOUND:
            return Grounds(Strength.SEEMS_OTHER, other.origin, other.tool, other.why)
        return max(best, other, key=_strength)

    def _judged(self, reference: IdArgument, text: str, seen: Seen, start: int) -> Grounds:
        end = start + len(text)
        is_id = reference.form in ("id", "lookalike")
        if seen.is_echo_of(text) or seen.voice == "disputed":
            return NOWHERE
        if reference.form == "id" and not self._could_be_an_id(text, seen, start):
            return NOWHERE
        if seen.voice == "written" and reference.form == "id":
            return NOWHERE
        is_exact = reference.form != "name" or text.isdigit() or _is_one_name(seen)
        if is_exact and not stands_alone(seen.text, start, end):
            return NOWHERE
        if is_id and seen.text[start:end] != text and not UUID.fullmatch(text):
            if _HEX.fullmatch(text):
                return _doubt(seen, "differs in case from the id that was given")
            if not (text.isupper() and seen.voice == "user") and not text.isalpha():
                return NOWHERE
            if text.isalpha() and not (text.isupper() or is_plain_word(text)):
                return NOWHERE
        why = self._doubt_in(reference, text, seen, start) if is_id or text.isdigit() else ""
        return _doubt(seen, why) if why else _sound(seen)

    def _could_be_an_id(self, text: str, seen: Seen, start: int) -> bool:
        """A field's name is none. Nor is a plain word, unless a result gave it as a key."""
        if seen.voice == "key":
            return seen.listed
        if seen.voice == "user" or not is_plain_word(text):
            return True
        if label := label_at(seen, start):
            return self._wanted.may_be_in(label, seen)
        return seen.text == text or _is_set_off(seen, start, start + len(text))

    def _doubt_in(self, reference: IdArgument, text: str, seen: Seen, start: int) -> str:
        end = start + len(text)
        if _CUT_OFF.match(seen.text, end):
            return "was cut off in the result that held it"
        if _RANDOM_REST.match(seen.text, end) and looks_random(text) and not UUID.fullmatch(text):
            return "is only the start of an id that was given"
        if text.isdigit():
            is_fed = any(link.producer == seen.tool for link in reference.place.links)
            return number_doubt(seen, start, end, self._wanted.words, is_fed=is_fed)
        if seen.voice == "key" and not seen.listed and not re.search(r"\d", text):
            return "is the name of a field, not its value"
        if not is_plain_word(text) or seen.text == text or _is_set_off(seen, start, end):
            return ""
        if seen.voice == "user":
            return A_WORD if reference.place.links else ""
        return "is a word from the text of a result, but takes an id"

    def _respelled(self, reference: IdArgument, text: str) -> Iterator[Grounds]:
        """Other ways in which the same value may have been written."""
        if len(text) > 1 and text[0] in "#@":
            found = self._spelled(reference, text[1:])
            listed = (seen for seen, _ in self._ledger.find(text[1:]) if seen.voice == "result")
            if reference.form == "name" and not text[1:].isdigit() and (seen := next(listed, None)):
                yield _doubt(seen, f"starts with {text[0]!r}, which a result gave it without")
            else:
                yield found
        if found_number := _NUMBERED.fullmatch(text):
            letters, number = found_number.groups()
            for seen, start in self._ledger.find(number):
                if seen.voice == "user" and self._wanted.is_named_at(seen, start, letters):
                    found = self._judged(reference, number, seen, start)
                    is_padded = found.strength is Strength.SOUND and text != letters + number
                    yield _doubt(seen, _COMPLETED) if is_padded else found
        if _POINTED.fullmatch(text):  # a link drops the point of a timestamp
            yield self._spelled(reference, text.replace(".", ""))
        if text.isdigit() and len(text) > 6:  # a link marks what it points at, as `#note_c1234567`
            marked = re.compile(rf"://\S*#\w*[a-z]{text}\b")
            found_in = (seen for seen in self._ledger.resembling(text) if marked.search(seen.text))
            yield from (_sound(seen) for seen in found_in if not seen.echoes)
        if _HEX.fullmatch(text):  # the short form of a commit's or a container's hash
            whole = re.compile(rf"\b(?={text})(?:[0-9a-f]{{40}}|[0-9a-f]{{64}})\b")
            found_in = (seen for seen in self._ledger.resembling(text) if whole.search(seen.text))
            yield from (_sound(seen) for seen in found_in if not seen.echoes)
        if text[-1:].isdigit() and is_distinctive(text):  # given with a version, as in `1234v2`
            versioned = re.compile(rf"(?<![\w.]){re.escape(text)}v\d+\b")
            found_in = (s for s in self._ledger.resembling(text) if versioned.search(s.text))
            yield from (_sound(seen) for seen in found_in if not seen.echoes)
        words = atoms(lowered(text))
        if len(words) > 1 and (reference.form == "name" or re.fullmatch(r"\d+:\d+", text)):
            joined = f" {' '.join(words)} "
            for seen in self._ledger.sharing_words(text):
                held = f" {' '.join(atoms(lowered(seen.text)))} "
                is_there = joined == held if _is_one_name(seen) else joined in held
                if is_there and not seen.is_echo_of(text):
                    yield _sound(seen)


def _parts(reference: IdArgument) -> list[str]:
    """`a,b` lists two ids. `users/42` wraps one in a fixed word, `a1b2c3d~1` counts back from
    one, and a path ends in its name."""
    text = readings(reference.text)[-1]
    if reference.form == "address":
        parts = addresses_in(text)
    elif "," in text:
        parts = [part.strip() for part in text.split(",") if part.strip()]
    elif _ANCESTRY.search(text):
        parts = [part for part in _ANCESTRY.split(text) if part]
    else:
        parts = [part for part in _SEGMENTS.split(text) if part]
        # In `acme/site`, with no number to wrap, the first word is a name too.
        wraps = "://" in text or any(map(looks_like_id, parts[-1:]))
        ids = [p for p in parts[:-1] if not (_FIXED.fullmatch(p) and (wraps or is_plural(p)))]
        parts = [*(ids if reference.form == "id" else ()), *parts[-1:]]
        if re.fullmatch(r"\d+:\d+", text):
            return []
    return [] if parts == [text] else parts[:_MOST_PARTS]


def _is_one_name(seen: Seen) -> bool:
    """A part of such a field names something else: `acme-logs` is not `acme-logs-prod`."""
    return seen.voice == "result" and seen.whole and bool(_JOINED_WORDS.fullmatch(seen.text))


def _is_brief(text: str) -> bool:
    """Such a value may well be two things at once."""
    return not is_distinctive(text) or (text.isdigit() and len(text) < 7)


def _is_set_off(seen: Seen, start: int, end: int) -> bool:
    """Whether a word is labelled, quoted, listed or in a link, and not just part of a sentence."""
    before, after = seen.text[:start].rstrip(" "), seen.text[end:].lstrip(" ")
    return bool(
        re.search(r"""(?:[:=/|"'`(\[<>\t]|\b(?i:id)(?: is)?)$""", before[-8:])
        or (not re.search(r"[^\W\d]", before) and not after[:1].isalpha())
        or (before.endswith(",") and after[:1] in ("", ","))
    )


def _sound(seen: Seen) -> Grounds:
    return Grounds(Strength.SOUND, "user" if seen.voice == "user" else "result", seen.tool)


def _doubt(seen: Seen | None, why: str) -> Grounds:
    found = _sound(seen) if seen else NOWHERE
    return Grounds(Strength.DOUBTFUL, found.origin, found.tool, why)


def _strength(grounds: Grounds) -> Strength:
    return grounds.strength
