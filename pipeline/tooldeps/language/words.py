"""Names and prose as lower-case words, whatever the naming habit."""

import re
from functools import lru_cache
from itertools import chain

from tooldeps.language.lexicon import ABBREVIATIONS, IRREGULAR_PLURALS, KEYS, NOT_PLURAL, VIEW_NOUNS

Phrase = tuple[str, ...]

MAX_NAME = 512  # characters of a name that inference reads
_CACHED = 1 << 16
# In order: a plural acronym (IDs), an acronym, a word, a number, a word in another script.
_WORD = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+\d*(?![a-z])|[A-Z]?[a-z]+\d*|\d+|[^\W\d_A-Za-z]+")
_VERSION = re.compile(r"v?\d+|alpha\d*|beta\d*")


@lru_cache(_CACHED)
def split_words(name: str) -> Phrase:
    """`listThreadIDs`, `LIST_THREAD_IDS` and `list.thread-ids` all give list, thread, ids."""
    return tuple(map(str.lower, _WORD.findall(name, 0, MAX_NAME)))


@lru_cache(_CACHED)
def singular(word: str) -> str:
    """A small table of our own: stemmers merge organizer with organization."""
    if word in IRREGULAR_PLURALS:
        return IRREGULAR_PLURALS[word]
    if len(word) < 3 or word in NOT_PLURAL or not word.endswith("s"):
        return word
    if word.endswith(("ss", "us", "sis")):
        return word
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith(("sses", "shes", "ches", "xes", "zzes")):
        return word[:-2]
    return word[:-1]


def is_plural(word: str) -> bool:
    return singular(word) != word


@lru_cache(_CACHED)
def word_terms(word: str) -> Phrase:
    """A word in the form that entities are compared in: singular, spelled out, unversioned."""
    if _VERSION.fullmatch(word):
        return ()
    letters = word.rstrip("0123456789")
    base = singular(letters if len(letters) > 3 else word)
    return ABBREVIATIONS.get(base, (base,))


def to_terms(words: Phrase) -> Phrase:
    return tuple(chain.from_iterable(map(word_terms, words)))


@lru_cache(_CACHED)
def terms(name: str) -> Phrase:
    return to_terms(split_words(name))


def variants(phrase: Phrase) -> list[Phrase]:
    """A phrase, and what is left without its trailing `details`, `list` or `names`."""
    found = [phrase] if phrase else []
    while len(phrase) > 1 and (phrase[-1] in VIEW_NOUNS or phrase[-1] in KEYS):
        phrase = phrase[:-1]
        found.append(phrase)
    return found
