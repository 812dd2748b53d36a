"""Whether a record that was read by its id is the one that a list showed."""

from collections.abc import Mapping
from typing import Any

from tooldeps.language.lexicon import ID_KEYS, word_set
from tooldeps.language.words import split_words
from tooldeps.results.values import SearchableText, could_be_key, is_distinctive, text_of, walk

# A record has one value for each of these, and no other record of its kind has that value.
OWN_KEYS = ID_KEYS | word_set("number index key")

_NAMES = word_set("title name subject summary email login username slug text")
_DEEPEST = 3


def is_same_record(listed: Mapping[str, Any], fetched: Any, used: Any) -> bool | None:
    """None where nothing settles it. That `used`, the id that was sent, comes back is no proof."""
    keys, names = _fields(listed, OWN_KEYS), _fields(listed, _NAMES)
    if isinstance(fetched, str):
        text = SearchableText(fetched)
        return True if names and all(map(text.holds, names.values())) else None
    record = record_in(fetched, {*keys, *names})
    same_keys, same_names = (
        {
            name: text_of(record[name]) == value
            for name, value in fields.items()
            if could_be_key(record.get(name))
        }
        for fields in (keys, names)
    )
    if not all(same_keys.values()):
        return False
    if any(keys[name] != text_of(used) or is_distinctive(keys[name]) for name in same_keys):
        return True  # a list may shorten a title, and someone may have changed it since
    return all(same_names.values()) if same_names else None


def _fields(record: Mapping[str, Any], words: frozenset[str]) -> dict[str, str]:
    return {
        name: text_of(value)
        for name, value in record.items()
        if could_be_key(value) and "".join(split_words(name)) in words
    }


def record_in(result: Any, fields: set[str]) -> Mapping[str, Any]:
    """The outermost object with one of the fields. One of a list's items would be another's."""
    objects = [
        (len(at), value)
        for at, value in walk(
            result[0] if isinstance(result, list) and len(result) == 1 else result
        )
        if isinstance(value, dict) and len(at) <= _DEEPEST and all(isinstance(k, str) for k in at)
    ]
    fitting = (each for each in objects if not fields.isdisjoint(each[1]))
    return min(fitting, key=lambda each: each[0], default=(0, {}))[1]
