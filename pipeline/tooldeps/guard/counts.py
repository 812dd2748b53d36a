"""Whether a number in a conversation names something, or only counts."""

import re
from collections.abc import Set

from tooldeps.graph.names import name_words
from tooldeps.guard.entities import label_at
from tooldeps.guard.seen import Seen
from tooldeps.language.lexicon import KEYS, MEASURE_WORDS, STOP_WORDS, word_set
from tooldeps.language.words import is_plural, singular, split_words

_AMOUNTS = (MEASURE_WORDS - {"number", "is", "has"}) | word_set("""
    limit offset page amount price cost quantity duration age year score rating balance weight
    width height stock
""")
_LONGEST_COUNT = 4  # digits
_MARKER = re.compile(r"[\s>*-]*\(?\d\d?[.)]\s")
_GROUPED = re.compile(r"(?<![\w,])\d{1,3}(?:,\d{3})+(?![\w]|,\S)")
_WORD_BEFORE = re.compile(r"([A-Za-z]+)[ .]{1,2}$")
_WORDS_AFTER = re.compile(r" ([a-z]+)(?: ([a-z]+))?(?: ([a-z]+))?")
_TAIL = re.compile(
    r"(?i)(?:\bend(?:s|ing)? (?:in|with)|\blast (?:\w+ )?digits(?: are)?|\*{3})\W{0,3}$"
)
_RANKING = word_set("top first last next latest oldest newest found showing")
_COUNT = "was seen only as a count or an amount"


def number_doubt(seen: Seen, start: int, end: int, entity: Set[str], *, is_fed: bool) -> str:
    """Why this place of a number does not vouch for it as an id, or "" if it does."""
    text = seen.text
    if label := label_at(seen, start):
        words = name_words(label)
        if words[-1] in KEYS and words[0] not in ("page", "line"):
            return ""
        is_tally = not seen.listed and any(map(is_plural, split_words(label)[-1:]))
        is_tally = is_tally and text[start - 1 : start] not in ("[", "#") and text[end:][:1] != ","
        if words[-1] in entity and not is_tally:
            return ""
        if words[-1] in _AMOUNTS or (is_tally and end - start <= _LONGEST_COUNT):
            return _COUNT
    if end - start <= _LONGEST_COUNT and _TAIL.search(text, max(0, start - 30), start):
        return "was seen only as the last digits of something longer"
    if end - start > _LONGEST_COUNT or text[start - 1 : start] == "#":
        return ""
    if (marker := _MARKER.match(text)) and marker.end() > start and not is_fed:
        return "was seen only as the number of an item in a list"
    before = _WORD_BEFORE.search(text, max(0, start - 30), start)
    word = singular(before[1].lower()) if before else ""
    if word in entity or word in KEYS:
        return ""
    for grouped in _GROUPED.finditer(text, max(0, start - 12)):
        if grouped.start() <= start < grouped.end():
            return "was seen only as part of a larger number"
    is_money = text[start - 1 : start] in ("$", "€", "£") or text[end : end + 1] == "%"
    return _COUNT if is_money or word in _RANKING or _counts_things(text, end) else ""


def _counts_things(text: str, end: int) -> bool:
    """As 3 does in "the 3 oldest assets"."""
    found = _WORDS_AFTER.match(text, end)
    for word in filter(None, found.groups() if found else ()):
        if word in STOP_WORDS:
            return False
        if is_plural(word):
            return True
    return False
