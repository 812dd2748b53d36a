"""Which field of a producer's declared result holds the value, and which others might."""

from typing import NamedTuple

from tooldeps.inference.inputs.profile import Basis, Guess, InputProfile
from tooldeps.inference.outputs import Field
from tooldeps.inference.profiles import Profile
from tooldeps.language.lexicon import ID_KEYS
from tooldeps.language.verbs import Role
from tooldeps.language.words import Phrase
from tooldeps.results.field_match import FITS, Wanted, field_cost

_PER_LEVEL, _OTHER_TYPE, _AROUND_THE_LIST, _NAMED_HOLDER = 0.9, 2.0, 2.5, -3.5
_CLOSE = 0.9  # a field that costs this little more than the best is its rival
_MOST_RIVALS = 3


class Chosen(NamedTuple):
    field: Field
    rivals: tuple[str, ...]  # the paths of other fields that may be the right one


def choose_field(
    producer: Profile, need: InputProfile, guess: Guess | None, *, is_about_it: bool
) -> Chosen | None:
    """`is_about_it` says that the producer's main records are the entity, whatever their name."""
    if not (fields := producer.output.fields):
        return None
    # What a text merely mentions, as "The head of the pull request" does, is no rival to a name.
    near = (g for g in need.guesses if guess and g.weight >= guess.weight - 0.3)
    heads = frozenset(g.entity[-1] for g in near if g is guess or g.basis is not Basis.MENTION)
    wanted = Wanted(need.slot.words, heads, need.keys)
    is_list = producer.action.role is Role.LIST and any(each.many for each in fields)
    main = min((each.depth for each in fields if each.many or not is_list), default=0)
    echoed = _handed_back(producer, heads) if need.keys[:1] == ("id",) else set()
    is_nested = any(each.holder == wanted.name and each.depth > main for each in fields)
    wants_main = (is_about_it or not heads) and not is_nested
    ranked = []
    for field in (each for each in fields if each.label not in echoed):
        is_main = wants_main and field.depth <= main
        is_held = field.holder == wanted.name  # `base` is at `base.ref`
        is_own = is_main or is_held or not heads.isdisjoint(field.of)
        cost = field_cost(wanted, field.label, is_own=is_own)
        if cost is None or (field.assumed and ID_KEYS.isdisjoint(need.keys[:1])):
            continue
        if is_about_it or cost < FITS:
            cost += _PER_LEVEL * abs(field.depth - main) + _misfit(field, need)
            cost += _AROUND_THE_LIST * (is_list and not field.many)
            cost += _NAMED_HOLDER * (is_held and cost < FITS and field.depth > main)
            # Of a result with several lists, the one that is named for the entity.
            cost += 0.5 * bool(field.of and heads.isdisjoint(field.of))
            ranked.append((cost, field.path, field))
    if not ranked:
        return None
    (least, _, best), *others = sorted(ranked)
    # Unless the input names its form and the field has it, any key of the record may be meant.
    is_named = best.label[-1:] == wanted.name[-1:] and best.key in need.keys[:1]
    record = best.path.rpartition(".")[0]
    rivals = [
        path
        for cost, path, _ in others
        if cost - least <= _CLOSE or (not is_named and path.rpartition(".")[0] == record)
    ]
    return Chosen(best, tuple(rivals[:_MOST_RIVALS]))


def _handed_back(producer: Profile, heads: frozenset[str]) -> set[Phrase]:
    """The `name` and the `org_id` that `create_project` is given are not the new project's id."""
    if producer.action.role is not Role.CREATE:
        return set()
    names = (slot.words for slot in producer.slots if not slot.parent)
    return {n for n in names if n and not (n[-1] in ID_KEYS and heads.issuperset(n[-2:-1]))}


def _misfit(field: Field, need: InputProfile) -> float:
    shape = need.slot.shape
    if shape.is_number and field.type == "string":
        return _OTHER_TYPE
    if shape.type == "string" and field.type in ("integer", "number"):
        return (
            _OTHER_TYPE if shape.format == "uuid" else 0.7 if ID_KEYS.isdisjoint(need.keys) else 0.1
        )
    return 0
