"""Which field of a producer's result holds the value. A wrong field picks the wrong record."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from tooldeps.inference.inputs.profile import InputProfile
from tooldeps.inference.outputs import Field, Standing
from tooldeps.language.lexicon import ID_KEYS
from tooldeps.language.words import Phrase, terms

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
_USUAL = ("id", "gid", "sid", "uuid", "name", "slug", "key", "login", "code", "arn", "reference")
# What each misfit costs. The cheapest field wins, and those within _CLOSE of it are named too.
_ALIKE_FORM, _OTHER_TYPE, _OTHER_RECORD, _QUALIFIED, _LAST_RESORT = 1.0, 2.0, 2.5, 2.0, 3.0
_PLACES = {Standing.MAIN: 0.0, Standing.NESTED: 1.5, Standing.FOREIGN: 2.0}
_CLOSE = 0.6


class Chosen(NamedTuple):
    field: Field
    rivals: tuple[str, ...]  # the paths of the fields that are nearly as plausible
    exact: bool  # whether it has the very form that the input takes


def choose_field(
    of_entity: Iterable[Field], beside: Iterable[Field], need: InputProfile
) -> Chosen | None:
    """`of_entity` belong to the needed entity. `beside` only sit in the same result."""
    name = terms(need.slot.name)
    forms = _forms(need.keys, name[-1] if name else "")
    heads = {guess.entity[-1] for guess in need.guesses}
    costs = {}
    for field in beside:
        if (cost := _cost_by_name(field, name, forms, need)) is not None:
            costs[field] = cost
    for field in of_entity:
        if (cost := _cost_by_form(field, name, forms, need)) is not None:
            foreign = field.entities and heads.isdisjoint(each[-1] for each in field.entities)
            costs[field] = min(
                cost + _OTHER_RECORD * bool(foreign and field.holder), costs.get(field, 9)
            )
    if not costs:
        return None
    ranked = sorted((cost + _misfit(f, need), f.path, f) for f, cost in costs.items())
    least, _, best = ranked[0]
    rivals = tuple(path for cost, path, _ in ranked[1:3] if cost - least <= _CLOSE)
    exact = best.label == name or not best.label or forms.get(best.key, 1) < _ALIKE_FORM
    return Chosen(best, rivals, exact and not best.assumed)


def _cost_by_form(
    field: Field, name: Phrase, forms: dict[str, float], need: InputProfile
) -> float | None:
    if field.label == name and (len(name) > 1 or not field.key):
        return -1.0 + min(_PLACES[field.place], 0.8)  # `order_id` beats the `id` beside it
    if not field.key:  # a bare list, or a field that is named for the entity alone
        return _PLACES[field.place] + 0.8
    if field.assumed and not (need.keys and need.keys[0] in ID_KEYS):
        return None
    if field.key in forms:
        named_holder = -3.5 if field.holder == name else 0  # `base` is at `base.ref`
        return forms[field.key] + _PLACES[field.place] + named_holder
    # A record with no id of any kind is known by its name.
    wants_id = not ID_KEYS.isdisjoint(need.keys[:1])
    return (
        _LAST_RESORT
        if wants_id and field.inherits and field.key in ("key", "slug", "name")
        else None
    )


def _cost_by_name(
    field: Field, name: Phrase, forms: dict[str, float], need: InputProfile
) -> float | None:
    if field.label == name:
        return 0.0 if len(name) > 1 or not field.key else None
    if field.depth or field.inherits:
        return None
    if len(field.label) == 1 and field.label[0] in forms and not field.key:  # an `index`
        return forms[field.label[0]]
    # A rule's name may be its `rule_name`. A `user_id` is never its id.
    if field.key in ("name", "slug", "key") and field.key in need.keys[:1]:
        spoken = any(field.label[0] in guess.entity for guess in need.guesses)
        return _QUALIFIED + 0.5 * (not spoken)
    return None


def _misfit(field: Field, need: InputProfile) -> float:
    shape = need.slot.shape
    cost = 0.4 * field.depth
    if shape.type in ("integer", "number") and field.type == "string":
        return cost + _OTHER_TYPE
    if shape.type == "string" and field.type in ("integer", "number"):
        return cost + (_OTHER_TYPE if shape.format == "uuid" else 0.1 if need.keys else 0.7)
    return cost


@cache
def _forms(keys: tuple[str, ...], last_word: str) -> dict[str, float]:
    """The keys of the fields that can fill an input, each with its cost."""
    if last_word in _ALIKE and last_word not in keys:  # an `index`, whatever its text calls it
        numbers = (last_word, *_ALIKE[last_word])
        return {key: _ALIKE_FORM + cost for key, cost in _forms(keys, "").items()} | {
            key: 0.1 * rank for rank, key in enumerate(numbers)
        }
    if not keys:
        return {key: 0.1 * rank for rank, key in enumerate(_USUAL)}
    forms = dict.fromkeys(ID_KEYS, 0.9) if keys[0] in ID_KEYS else {}
    for key in reversed(keys):
        forms |= {other: _ALIKE_FORM + 0.2 * rank for rank, other in enumerate(_ALIKE.get(key, ()))}
    if keys[0] in ID_KEYS:
        forms["id"] = 0.7
    return forms | {key: 0.7 * bool(rank) for rank, key in enumerate(keys)}
