"""Tells a tool that yields a value from one that hands it back, or only changes its thing."""

from tooldeps.inference.inputs.profile import Doubt, Guess, InputProfile, Nature
from tooldeps.inference.profiles import Profile, same_key
from tooldeps.language.lexicon import word_set
from tooldeps.language.verbs import Role
from tooldeps.language.words import Phrase

ECHO = "it requires the value itself, so it can only hand back what it was given"
ALTERS = "it changes what exists, so it is no way to find a value"
# Not `run`, `publish` or `subscribe`, which may make the thing.
_ALTERING = word_set("""
    update patch edit modify change replace rename move enable disable toggle close reopen stop
    pause resume restart reset release dismiss deactivate complete approve reject leave
""")
_SELF_EVIDENT = {("token",), ("pid",), ("uid",), ("url",)}  # the same thing in every tool


def echoes(producer: Profile, need: InputProfile, guess: Guess | None = None) -> bool:
    """A tool that requires the value can only hand back what it was given."""
    name = need.slot.words
    entity = guess.entity if guess else need.entity
    if need.keys in (("path",), ("url",)) and lists_a_tree(producer):
        return False
    if (need.doubt or not need.generic) and need.slot.name in producer.tool.required:
        return True
    if need.doubt in (Doubt.OBJECT, Doubt.CONTENT):  # a record's content is no key to it
        return False
    for other in producer.needs:
        if not other.slot.required or other.nature is Nature.SCOPE:
            continue
        if other.nature is Nature.NEW:
            made = any(subject[-1:] == entity[-1:] for subject in producer.action.subjects)
            if (
                made
                and _keys_meet(need, other)
                and (other.generic or other.entity[-1:] == entity[-1:])
            ):
                return True
            continue
        alike = not need.generic or other.entity == need.entity or name in _SELF_EVIDENT
        if other.slot.words == name and alike:
            return True
        if other.keys == need.keys == ("path",):
            return True
        if entity and any(
            _same_kind(each.entity, entity)
            for each in other.guesses
            if each.weight >= other.guesses[0].weight
        ):
            by_other_key = need.keys and other.keys and not _keys_meet(need, other)
            if not by_other_key or other.nature is Nature.OPAQUE:
                return True
    return False


def only_alters(producer: Profile, guess: Guess | None, *, is_promised: bool) -> bool:
    """Nobody calls `close_all_sessions` to learn an id, unless it promises another thing's."""
    action = producer.action
    if action.role is not Role.UPDATE or action.verb not in _ALTERING:
        return False
    is_its_own = guess and any(each[-1] == guess.entity[-1] for each in action.subjects[:1])
    return bool(is_its_own) or not is_promised


def lists_a_tree(producer: Profile) -> bool:
    """Given one path, a listing yields the paths under it. Given many, it reads those files."""
    batch = any(need.slot.many and need.slot.required for need in producer.needs)
    subjects = {word for subject in producer.action.subjects for word in subject}
    return not batch and (producer.action.role is Role.LIST or "tree" in subjects)


def _same_kind(first: Phrase, second: Phrase) -> bool:
    """A `task list` is a `list`, but no `access list`."""
    return first[-1] == second[-1] and (
        min(len(first), len(second)) == 1 or first[-2] == second[-2]
    )


def _keys_meet(first: InputProfile, second: InputProfile) -> bool:
    return any(same_key(one, other) for one in first.keys for other in second.keys)
