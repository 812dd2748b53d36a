"""Signals of an input alone, and of a producer alone. Each is a small whole number."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache

from tooldeps.catalog import Effect
from tooldeps.inference.entity.facets import Query
from tooldeps.inference.inputs.entities import is_revision
from tooldeps.inference.inputs.profile import Basis, Doubt, Nature
from tooldeps.inference.profiles import Profile, Toolkit
from tooldeps.language.lexicon import STARTING_VERBS
from tooldeps.language.prose import first_sentence, prose_words
from tooldeps.language.verbs import READERS, Role
from tooldeps.language.words import Phrase, terms

Traits = dict[str, int]
Words = dict[str, Sequence[str]]  # those whose weights are learnt, by the table that has them

_WHEN_LEFT_OUT = re.compile(
    r"\b(?:omit\w*|without|empty|not (?:provided|given|specified)|continues?|resumes?)\b", re.I
)
_OPENING_WORDS = 14


class InputTraits:
    """Reads each input beside its namesakes in the toolkit's other tools."""

    def __init__(self, toolkit: Toolkit) -> None:
        self._toolkit = toolkit
        self._selects: set[Phrase] = set(toolkit.vocabulary.selectors)
        self._uses: defaultdict[Phrase, Counter[bool]] = defaultdict(Counter)
        for profile in toolkit.profiles:
            for each in profile.slots:
                self._uses[terms(each.name)][each.required] += 1

    def of(self, query: Query) -> Traits:
        need, consumer = query.need, query.consumer
        slot, role, head = need.slot, consumer.action.role, need.entity[-1:]
        name, guess = terms(slot.name), next(iter(need.guesses), None)
        uses = self._uses[name]
        is_own = guess is not None and guess.basis is not Basis.KINSHIP
        return {
            "opaque": need.nature is Nature.OPAQUE,
            "new": need.nature is Nature.NEW,
            "doubted": bool(need.doubt),
            "content": need.doubt is Doubt.CONTENT,
            "setting": need.doubt in (Doubt.MEASURE, Doubt.FORMAT, Doubt.PROTOCOL),
            "object": need.doubt is Doubt.OBJECT,
            "detail": need.doubt is Doubt.OPTIONAL,
            "titled": need.keys == ("title",),
            "revision": is_revision(need, self._toolkit.vocabulary),
            "required": slot.required,
            "nested": bool(slot.parent),
            "many": slot.many,
            "number": slot.shape.type in ("integer", "number"),
            "has_default": slot.shape.has_default,
            "by_id": need.by_id,
            "has_key": bool(need.keys),
            "key_is_stated": need.stated,
            "bare_name": need.generic,
            "in_path": bool(need.collection),
            "entity_sureness": int(10 * guess.weight) if guess else 0,
            "entity_from_name": bool(guess and guess.basis in (Basis.NAME, Basis.RULE)),
            "entity_is_listed": not self._toolkit.vocabulary.entities.isdisjoint(head),
            "entity_is_its_subject": is_own
            and any(s[-1:] == head for s in consumer.action.subjects),
            "qualifiers": max(len(need.entity) - 1, 0),
            "asks_about_work": need.reports,
            "may_be_left_out": not slot.required
            and bool(_WHEN_LEFT_OUT.search(slot.description, 0, 400)),
            "hints": len(query.hints),
            "namesakes": min(uses.total(), 5),
            "share_required": 4 * uses[True] // max(uses.total(), 1),
            "has_text": bool(slot.description),
            "name_length": len(name),
            "selects_elsewhere": name in self._selects,
            "consumer_lists": role is Role.LIST,
            "consumer_creates": role is Role.CREATE,
            "consumer_selects": role in (Role.GET, Role.DELETE),
            "consumer_writes": role not in READERS,
            "consumer_requires": min(len(consumer.requires), 4),
            "consumer_inputs": min(len(consumer.slots), 12),
            "toolkit_size": min(max(len(self._toolkit.profiles), 4), 64).bit_length(),
        }


def input_words(query: Query) -> Words:
    slot = query.need.slot
    name = terms(slot.name)
    return {
        "last_word": name[-1:],
        "name_word": name[:_OPENING_WORDS],
        "consumer_verb": [query.consumer.action.verb or "none"],
        "text_word": _opening_words(slot.description),
    }


@lru_cache(1 << 14)
def _opening_words(text: str) -> Sequence[str]:
    return prose_words(first_sentence(text))[:_OPENING_WORDS]


def producer_traits(producer: Profile) -> Traits:
    action, needs = producer.action, producer.requires.values()
    return {
        "lists": action.role is Role.LIST,
        "gets": action.role is Role.GET,
        "creates": action.role is Role.CREATE,
        "reads": action.effect is Effect.READ,
        "starts_work": not STARTING_VERBS.isdisjoint(producer.words),
        "finds_by_name": bool(producer.finds_by),
        "declares_result": bool(producer.output.fields),
        "declares_all": producer.output.complete,
        "nouns": min(len(producer.name_terms), 6),
        "needs": min(len(needs), 6),
        "lookups": min(sum(bool(each and each.by_id) for each in needs), 6),
        "scopes": sum(bool(each and each.nature is Nature.SCOPE) for each in needs),
        "subject_qualifiers": len(action.subjects[0]) - 1 if action.subjects else 0,
        "areas": bool(producer.areas),
    }


def producer_words(producer: Profile) -> Words:
    return {"verb": [producer.action.verb or "none"], "tool_word": producer.words[:_OPENING_WORDS]}


def head_of(query: Query) -> str:
    """The word of an input's name that says most about it."""
    words = terms(query.need.slot.name)
    return "".join([word for word in words if word not in ("id", "name")][-1:] or words[-1:])
