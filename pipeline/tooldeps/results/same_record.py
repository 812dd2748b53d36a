"""Whether a record that was read by its id is the one that a list showed."""

import re
from collections.abc import Mapping
from typing import Any

from tooldeps.language.lexicon import ID_KEYS, word_set
from tooldeps.language.words import split_words
from tooldeps.results.mentions import readings
from tooldeps.results.values import could_be_key, is_distinctive, text_of, walk
from tooldeps.schemas.paths import Location

# A record has one value for each of these, and no other record of its kind has that value.
OWN_KEYS = ID_KEYS | word_set("number index key")

_NAMES = word_set("title name subject summary email login username slug text")
_PREVIEWS = ("text", "summary")
_WORD = re.compile(r"[^\W\d][\w.@-]{0,23}")
_DEEPEST = 3


def is_same_record(listed: Mapping[str, Any], fetched: Any, used: Any) -> bool | None:
    """None where nothing settles it. That `used`, the id that was sent, comes back is no proof."""
    keys, names = _fields(listed, OWN_KEYS), _fields(listed, _NAMES)
    if isinstance(fetched, str):
        others = [name for name in names.values() if name != text_of(used)]
        return True if others and all(_stands_whole(name, fetched) for name in others) else None
    record = record_in(fetched, {*keys, *names} or set(listed))
    same_keys, same_names = (
        {
            name: _agree(name, text_of(record[name]), value)
            for name, value in fields.items()
            if could_be_key(record.get(name))
        }
        for fields in (keys, names)
    )
    if not all(same_keys.values()):
        return False
    if (
        any(is_distinctive(keys[name]) for name in same_keys)
        or len({*map(keys.get, same_keys)}) > 1
    ):
        return True  # someone may have changed its title since
    # Two records may share a title, so nothing else that they say may differ.
    if _differ_in_a_word(listed, record, {*keys, *names}):
        return False
    if same_names:
        return all(same_names.values())
    # A membership has no name, and is known by its user's.
    parts = [
        is_same_record(part, record[name], used)
        for name, part in listed.items()
        if isinstance(part, dict) and isinstance(record.get(name), dict)
    ]
    if False in parts:
        return False
    if any(keys[name] != text_of(used) for name in same_keys):
        return True
    return True if not keys and parts and all(parts) else None


def _agree(name: str, fetched: str, listed: str) -> bool:
    """A list may escape a text, or show only its start."""
    fetched, listed = readings(fetched)[-1], readings(listed)[-1]
    stem = listed.removesuffix("...")
    may_be_cut = stem != listed or name.lower() in _PREVIEWS
    return fetched == listed or (may_be_cut and bool(stem) and fetched.startswith(stem))


def _differ_in_a_word(listed: Mapping[str, Any], fetched: Mapping[str, Any], but: set[str]) -> bool:
    """In a state, a code or an address. Counts, times and links change from read to read."""
    pairs = ((listed[name], fetched[name]) for name in listed.keys() & fetched.keys() - but)
    words = (pair for pair in pairs if all(isinstance(v, str) and _WORD.fullmatch(v) for v in pair))
    return any(one.lower() != other.lower() for one, other in words)


def _stands_whole(name: str, text: str) -> bool:
    """ "Login" does not in "Login fails on Safari"."""
    return bool(re.search(rf"(?<!\w)(?<![^\W\d] ){re.escape(name)}(?! ?\w)", text))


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


def item_of(at: Location) -> Location:
    """Where the listed record is that holds a value; outside any list, the object around it."""
    places = [n for n, key in enumerate(at[:-1], 1) if isinstance(key, int)]
    return at[: places[-1]] if places else at[:-1]


def is_of_its_kind(listed: Mapping[str, Any], fetched: Any) -> bool:
    """Whether most of a listed record's fields came back. A user's `id` is no membership's."""
    return 2 * len(listed.keys() & record_in(fetched, set(listed)).keys()) > len(listed)
