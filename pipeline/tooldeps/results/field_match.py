"""Which field holds an input's value? Inference, runs, `observe` and the guard all ask here."""

from functools import cache, lru_cache
from typing import NamedTuple

from tooldeps.language.lexicon import ID_KEYS, KEYS, RELATIVE_NOUNS
from tooldeps.language.words import Phrase

# A field that costs less than SAME_FORM has the input's own key; less than FITS, a similar key.
EXACT, SAME_FORM, FITS, LAST_RESORT = -0.5, 1.0, 2.0, 3.0
_ALIKE_FORM, _POINTER, _QUALIFIER, _RELATIVE = 1.0, 0.9, 0.4, 2.5
_OWN_ID_RENAMED, _OPTION_VALUE = 2.2, 0.75

# Other forms that fill an input, likeliest first.
_ALIKE = {
    "index": ("number", "iid"),
    "number": ("iid", "index"),
    "iid": ("number",),
    "username": ("login", "handle", "name"),
    "login": ("username", "handle", "name"),
    "handle": ("username", "login", "slug"),
    "name": ("slug", "key", "username", "login", "title"),
    "slug": ("name", "key"),
    "key": ("slug", "code", "name"),
    "code": ("key",),
    "title": ("name",),
    "reference": ("name", "sha", "id"),
    "sha": ("hash", "id"),
    "hash": ("sha", "digest"),
    "path": ("name",),
    "url": ("uri", "href"),
    "uri": ("url", "href"),
}
_USUAL = (
    "id",
    "gid",
    "sid",
    "uuid",
    "guid",
    "key",
    "code",
    "slug",
    "name",
    "login",
    "arn",
    "reference",
)
_NO_KEYS = ("title", "timestamp", "url", "uri", "href", "token")  # unless they are asked for
_FORMS = KEYS | {"index", "value"}


class Wanted(NamedTuple):
    """What an input takes."""

    name: Phrase  # the words of its own name
    entity: frozenset[str]  # the nouns of what it may identify
    keys: tuple[str, ...] = ()  # the forms that it takes, best first; empty where any will do


@lru_cache(1 << 16)
def field_cost(wanted: Wanted, label: Phrase, *, is_own: bool) -> float | None:
    """The lower, the likelier; None for a field that cannot hold the value.

    `label` is the field's name in words. `is_own` says that its record is of the wanted entity.
    """
    if not label:  # an item of a bare list
        return _OPTION_VALUE if is_own else None
    owner, key = _split(label)
    is_relative = not RELATIVE_NOUNS.isdisjoint(set(owner) - wanted.entity)
    if label == wanted.name and (owner or not key):
        # For a `parent_id`, a record's own id is wanted, and not its parent's.
        return _RELATIVE if is_own and is_relative else EXACT if is_own else 0
    form = _forms(wanted.keys, "".join(wanted.name[-1:])).get(key, LAST_RESORT) if key else 0.8
    if form == LAST_RESORT and key in _NO_KEYS:
        return None
    if not owner:
        return form if is_own else None
    if owner[-1] in wanted.entity or owner[-1].endswith(tuple(wanted.entity)):
        others = set(owner) - wanted.entity - set(wanted.name)
        penalty = _RELATIVE if is_relative else _QUALIFIER * len(others)
        return form + penalty + (0.05 if is_own else _POINTER)
    return _OWN_ID_RENAMED + form if is_own and key in ID_KEYS and not is_relative else None


def _split(label: Phrase) -> tuple[Phrase, str]:
    """`accountIdGuid` is an account's guid, and `id_of_order` an order's id."""
    if label[-1] in _FORMS:
        owner = label[:-1]
        return owner[:-1] if owner[-1:] == ("id",) else owner, label[-1]
    if label[0] in ID_KEYS:
        return label[1:], label[0]
    if len(label[-1]) > 7 and label[-1].endswith("id"):
        return (*label[:-1], label[-1][:-2]), "id"
    return label, ""


@cache
def _forms(keys: tuple[str, ...], last_word: str) -> dict[str, float]:
    """The keys of the fields that can fill an input, each with its cost."""
    if last_word in _ALIKE and last_word not in keys:  # an `index`, whatever its text calls it
        numbers = (last_word, *_ALIKE[last_word])
        return {key: _ALIKE_FORM + cost for key, cost in _forms(keys, "").items()} | {
            key: 0.1 * rank for rank, key in enumerate(numbers)
        }
    if not keys:
        return {"value": 0.3} | {key: 0.1 * rank for rank, key in enumerate(_USUAL)}
    # Where a list offers a `value` beside its label, that is what a form sends.
    forms = {"value": _OPTION_VALUE, "id": FITS}
    for key in reversed(keys):
        forms |= {other: _ALIKE_FORM + 0.2 * rank for rank, other in enumerate(_ALIKE.get(key, ()))}
    if keys[0] in ID_KEYS:
        forms |= dict.fromkeys(ID_KEYS, 0.7) | {"id": 0.6, "key": 1.8, "code": 1.9}
    forms |= {key: 0.7 * bool(rank) for rank, key in enumerate(keys)}
    if last_word not in _FORMS and keys[0] in (
        "name",
        "title",
    ):  # only its text gives the form, and that may describe a label
        forms["id"] = min(forms["id"], 0.5)
    return forms
