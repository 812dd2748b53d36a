"""Signals of each input alone, and of each producer alone. All are small whole numbers."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from tooldeps.catalog import Effect
from tooldeps.inference.entity.facets import Query
from tooldeps.inference.entity.overlap import Columns
from tooldeps.inference.inputs.profile import Basis, Doubt, Nature
from tooldeps.inference.profiles import Profile, Toolkit, value_name
from tooldeps.language.lexicon import PAGING_NOUNS
from tooldeps.language.prose import opening_words
from tooldeps.language.verbs import READERS, Role

Words = dict[str, Sequence[Sequence[str]]]  # each owner's, by the table that has their weights

_OPENING_WORDS = 14
_SHARES = 12  # steps in which a share of a toolkit's tools is told


def traits(
    queries: Sequence[Query], producers: Sequence[Profile], toolkit: Toolkit
) -> tuple[Columns, Columns]:
    tools = toolkit.profiles
    requiring = Counter(name for each in tools for name in each.requires)
    taking = Counter(name for each in tools for name in each.takes)
    heads = [[subject[-1] for subject in each.action.subjects] for each in producers]
    # Only other tools count, or every input of a small toolkit would seem to be widely shared.
    names = [(value_name(each.need), each.consumer) for each in queries]
    takers = [requiring[name] - (name in consumer.requires) for name, consumer in names]
    served = [max(map(taking.__getitem__, each), default=0) for each in heads]
    of_inputs = _columns(_input_traits(queries, toolkit))
    of_inputs["share_requiring_it"] = _SHARES * np.array(takers) // len(tools)
    of_producers = _columns(_producer_traits(producers))
    of_producers["share_taking_its_subject"] = _SHARES * np.array(served) // len(tools)
    wanted = [max(map(requiring.__getitem__, each), default=0) for each in heads]
    return of_inputs, of_producers | {"tools_requiring_its_subject": np.array(wanted)}


def _input_traits(queries: Sequence[Query], toolkit: Toolkit) -> dict[str, list[int]]:
    needs, tools = [each.need for each in queries], [each.consumer for each in queries]
    slots, vocabulary = [each.slot for each in needs], toolkit.vocabulary
    return {
        "required": [each.required for each in slots],
        "nested": [bool(each.parent) for each in slots],
        "many": [each.many for each in slots],
        "selects_elsewhere": [each.words in vocabulary.selectors for each in slots],
        "new": [each.nature is Nature.NEW or each.keys == ("title",) for each in needs],
        "doubted": [each.doubt is not None for each in needs],
        "object": [each.doubt is Doubt.OBJECT for each in needs],
        "by_id": [each.by_id for each in needs],
        "has_key": [bool(each.keys) for each in needs],
        "in_path": [bool(each.collection) for each in needs],
        "entity_is_listed": [not vocabulary.entities.isdisjoint(n.entity[-1:]) for n in needs],
        "entity_is_its_subject": [*map(_is_its_subject, queries)],
        "consumer_creates": [each.action.role is Role.CREATE for each in tools],
        "consumer_writes": [each.action.role not in READERS for each in tools],
        "consumer_inputs": [min(len(each.slots), 12) for each in tools],
        "toolkit_size": [min(max(len(toolkit.profiles), 4), 64).bit_length()] * len(queries),
    }


def _is_its_subject(query: Query) -> bool:
    guesses = query.need.guesses
    if not guesses or guesses[0].basis is Basis.KINSHIP:
        return False
    return guesses[0].entity[-1] in [each[-1] for each in query.consumer.action.subjects]


def _producer_traits(tools: Sequence[Profile]) -> dict[str, list[int]]:
    actions = [each.action for each in tools]
    return {
        "lists": [each.role is Role.LIST for each in actions],
        "gets": [each.role is Role.GET for each in actions],
        "creates": [each.role is Role.CREATE for each in actions],
        "reads": [each.effect is Effect.READ for each in actions],
        "declares_result": [bool(each.output.fields) for each in tools],
        "inputs": [len(each.slots) for each in tools],
        "pages": [any(not PAGING_NOUNS.isdisjoint(s.words) for s in each.slots) for each in tools],
    }


def _columns(lists: Mapping[str, Sequence[int]]) -> Columns:
    return {name: np.array(each, np.int64) for name, each in lists.items()}


def input_words(queries: Sequence[Query]) -> Words:
    return {
        "name_word": [each.need.slot.words[:_OPENING_WORDS] for each in queries],
        "text_word": [opening_words(q.need.slot.description)[:_OPENING_WORDS] for q in queries],
    }


def producer_words(producers: Sequence[Profile]) -> Words:
    return {"tool_word": [each.words[:_OPENING_WORDS] for each in producers]}


@lru_cache(1 << 14)
def head_of(name: tuple[str, ...]) -> str:
    """The word of an input's name that says most about it."""
    return "".join([word for word in name if word not in ("id", "name")][-1:] or name[-1:])
