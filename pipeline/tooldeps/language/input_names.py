"""The name of an input or a field, as an entity and the key that it goes by."""

import re
from functools import lru_cache

from tooldeps.language.lexicon import (
    CONTENT_NOUNS,
    ID_KEYS,
    KEYS,
    PREPOSITIONS,
    SEARCH_TEXT,
    word_set,
)
from tooldeps.language.words import Phrase, terms

# `msgid` and `userid`, but not the English words that end so.
_RUN_TOGETHER = re.compile(
    r"(?!\w*(?:[aou]id|valid|solid|[gb]rid|bid|mid|rapid|vivid|rigid|acid|lipid|madrid)$)"
    r"([a-z]{3,})ids?"
)
_TYPE_SUFFIXES = ("list", "array", "str")
_LOCATIONS = word_set("path url uri href link file directory endpoint cwd")
_WRITTEN = word_set("content body text message description note summary reason query sql value")
_SET_KEYS = word_set("name slug key code alias")
_POSITIONS = word_set("line row column cell range page step index offset position x y")


@lru_cache(1 << 14)
def split_name(words: Phrase) -> tuple[Phrase, tuple[str, ...]]:
    """`issueIdOrKey` gives the entity `issue` and the keys `id` and `key`."""
    is_typed = len(words) > 1 and words[-1] in _TYPE_SUFFIXES and words[-2] in KEYS
    if is_typed or words[-2:] == ("email", "address"):
        words = words[:-1]
    if words and words[-1] not in KEYS and (joined := _RUN_TOGETHER.fullmatch(words[-1])):
        words = (*words[:-1], *terms(joined[1]), "id")
    if words and words[-1] not in KEYS:
        if len(words) > 1 and words[0] in ID_KEYS and words[-1] not in CONTENT_NOUNS:
            return words[1:], words[:1]
        if len(words) > 2 and words[-2] in ID_KEYS and words[-1].endswith("ed"):
            return split_name(words[:-1])
        cut = next((i for i, word in enumerate(words) if i and word in ("to", "for")), len(words))
        words = words if words[-1] in ("date", "time") else words[:cut]
    keys: list[str] = []
    while words and words[-1] in KEYS:
        keys.insert(0, words[-1])
        words = words[:-1]
        if words[-1:] != ("or",):
            break
        words = words[:-1]
    return tuple(word for word in words if word not in PREPOSITIONS), tuple(keys)


def split_first_key(words: Phrase) -> tuple[Phrase, str]:
    """As `split_name`, with one key or none."""
    if words[-1:] == ("cursor",):
        return words[:-1], "cursor"
    entity, keys = split_name(words)
    return (entity, keys[0]) if keys else (words, "")


def entity_and_key(words: Phrase) -> tuple[Phrase, str]:
    """The same for a reading, in which any location, be it a URL or a file, is a `path`."""
    entity, key = split_first_key(words)
    is_file_name = key == "name" and entity[-1:] in (("file",), ("directory",))
    is_location = is_file_name or not _LOCATIONS.isdisjoint([key] if key else entity[-1:])
    return entity, "path" if is_location else key


def is_content(entity: Phrase, key: str, *, sets: bool) -> bool:
    """Whether the name alone says that the caller writes or counts the value.

    `sets` is for a call that stores what it is given. There a `name` is written too.
    """
    if key in ("", "number") and not _POSITIONS.isdisjoint(entity[-1:]):
        return True
    if sets and key in _SET_KEYS:
        return True
    return key == "title" or (not key and not CONTENT_NOUNS.isdisjoint(entity[-1:]))


def is_prose(entity: Phrase, key: str) -> bool:
    return not key and not _WRITTEN.isdisjoint(entity[-1:])


def is_search_text(name: str) -> bool:
    """As `q` and `searchTerms` are."""
    words = terms(name)
    return bool(words) and SEARCH_TEXT.issuperset(words)
