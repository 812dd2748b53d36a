"""The reading of each input that the artifacts store, and that the guard acts on.

It starts from what the input's own name and text say, and is settled once its links are known.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from tooldeps.catalog import Effect, Resolution
from tooldeps.graph.model import Reading, ReadingKind, Selector, either
from tooldeps.inference.actions.action import Action
from tooldeps.inference.inputs.novelty import is_callers_id, is_own_id, is_upsert
from tooldeps.inference.inputs.profile import Doubt, InputProfile, Nature
from tooldeps.inference.profiles import Profile
from tooldeps.language.input_names import entity_and_key, is_content, is_prose
from tooldeps.language.lexicon import ID_KEYS, OPAQUE_KEYS, SCOPE_NOUNS, VAGUE_NOUNS, word_set
from tooldeps.language.verbs import Role
from tooldeps.language.words import Phrase
from tooldeps.support.grouping import grouped

_OPEN_DOUBTS = (None, Doubt.OPTIONAL, Doubt.VAGUE, Doubt.PROTOCOL)
_KINDS: dict[Resolution, ReadingKind] = {"tool": "opaque", "tool_or_user": "known"}
_NAMING = word_set("rename update edit save put patch")
_SURE = 0.9  # a weaker guess at the entity may find a producer, but must not judge a value


class Draft(NamedTuple):
    """A reading before the links are known."""

    reading: Reading  # as it is if a tool feeds the value
    alone: ReadingKind | None  # its kind if none does; None is content
    may_be_new: bool = False  # it is the id of the record that the call writes
    is_prose: bool = False  # a link may show what to quote, and the caller still writes it


def drafts_of(operations: Sequence[Profile]) -> list[Draft]:
    """Where a tool's operations read a value differently, each reading says when it holds."""
    if len(operations) == 1:
        return list(_drafts(operations[0]))
    selectors = grouped((draft, each.when) for each in operations for draft in _drafts(each))
    by_value = grouped(((d.reading.input, d.reading.input_path), d) for d in selectors)
    return [
        _only(draft, either(selectors[draft])) if len(drafts) > 1 else draft
        for drafts in by_value.values()
        for draft in drafts
    ]


def settled(draft: Draft, resolution: Resolution | None, *, is_fed: bool) -> Reading | None:
    """`resolution` is that of a required input, which a rule or a model may have given."""
    reading = draft.reading
    if draft.is_prose and resolution != "tool":
        return None
    if draft.may_be_new and resolution == "user":
        return _as(reading, "new")
    if resolution in _KINDS and reading.kind in _KINDS.values():
        return _as(reading, _KINDS[resolution])
    if is_fed or resolution in _KINDS:
        return reading
    return draft.alone and _as(reading, draft.alone)


def _as(reading: Reading, kind: ReadingKind) -> Reading:
    return reading if reading.kind == kind else replace(reading, kind=kind)


def _only(draft: Draft, when: Selector) -> Draft:
    return draft._replace(reading=replace(draft.reading, when=when))


def _drafts(operation: Profile) -> Iterator[Draft]:
    needs = {id(need.slot): need for need in (*operation.needs, *operation.doubtful)}
    for slot in operation.slots:
        named, key = entity_and_key(slot.words)
        if need := needs.get(id(slot)):
            yield _draft(need, named, key, operation)
        elif key in ID_KEYS:  # an id is still an id where its schema lists the choices
            reading = Reading(slot.input, "opaque", " ".join(named) or None, key, slot.path)
            yield Draft(reading, "opaque")


def _draft(need: InputProfile, named: Phrase, key: str, operation: Profile) -> Draft:
    slot, action = need.slot, operation.action
    # An `object_id` or a `parent` may take more than the one entity that its text names first.
    is_vague = bool(named) and VAGUE_NOUNS.issuperset(named)
    is_sure = need.guesses and need.guesses[0].weight >= _SURE and not is_vague
    entity = " ".join(need.entity if is_sure else named) or None
    is_own = key in ID_KEYS and is_own_id(need, action)
    fed, alone = _kinds(need, named, key, action)
    if is_own and slot.required and is_upsert(operation.tool, action):
        fed = alone = "new" if action.verb == "upsert" else "upsert"
    is_written = is_prose(named, key) and need.nature is not Nature.OPAQUE
    # A text that speaks of an id may allow more, so only a name says that nothing else will do.
    key = key or next((each for each in need.keys[:1] if each not in OPAQUE_KEYS), "")
    reading = Reading(slot.input, fed, entity, key or None, slot.path)
    return Draft(reading, alone, is_own and action.effect.sets_values, is_written)


def _kinds(
    need: InputProfile, named: Phrase, key: str, action: Action
) -> tuple[ReadingKind, ReadingKind | None]:
    """The kind of a value that a tool feeds, and of one that none does."""
    is_id = need.nature is Nature.OPAQUE or key in ID_KEYS
    fed: ReadingKind = "opaque" if is_id else "known"
    if need.nature is Nature.NEW or is_callers_id(need, action):
        # A link outweighs this, unless the call makes a record or the name says that it is new.
        is_plain = action.effect is Effect.CREATE or named[:1] == ("new",)
        return "new" if is_plain else fed, "new"
    if need.nature is Nature.SCOPE or (not is_id and _is_scope(need, named, action)):
        return "scope", "scope"
    if key in (*OPAQUE_KEYS, "path", "cursor"):
        return fed, "unclear" if need.doubt and not is_id else fed
    sets = action.effect.sets_values
    if sets and (named, key) == ((), "name") and not need.slot.parent:
        # It names what is made or renamed, or else what is acted on.
        is_naming = action.role is Role.CREATE or action.verb in _NAMING
        return ("new", "new") if is_naming and need.doubt else (fed, None if is_naming else fed)
    if need.doubt not in _OPEN_DOUBTS or is_content(named, key, sets=sets):
        return fed, None
    return fed, "unclear" if need.doubt or is_id else fed


def _is_scope(need: InputProfile, named: Phrase, action: Action) -> bool:
    """An owner, or the `from_branch` of `create_branch`."""
    is_origin = need.slot.words[:1] in (("from",), ("base",)) and bool(named)
    is_origin = is_origin and any(named[-1] in subject for subject in action.subjects)
    return is_origin or not SCOPE_NOUNS.isdisjoint(named[-1:])
