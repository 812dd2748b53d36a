"""Inputs and producers as sets of terms, grouped by where each term was found.

Most signals count the terms that a facet of the input shares with a facet of the producer. The
weights only choose the candidates. The model decides among them.
"""

import re
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from tooldeps.inference.description.hints import Hint
from tooldeps.inference.inputs.parameters import Parameter
from tooldeps.inference.inputs.profile import Basis, InputProfile, Nature
from tooldeps.inference.profiles import Profile, value_name
from tooldeps.inference.vocabulary import Vocabulary
from tooldeps.language.entries import without_entries
from tooldeps.language.lexicon import KEYS, PLAIN_VERBS, STOP_WORDS, VIEW_NOUNS, word_set
from tooldeps.language.prose import first_sentence, grams, is_foreign, prose_terms, returned_terms
from tooldeps.language.verbs import READERS, is_verb
from tooldeps.language.words import Phrase, terms

_EMPTY_WORDS = STOP_WORDS | KEYS | VIEW_NOUNS | PLAIN_VERBS
_EXAMPLES = re.compile(r"\b(?:e\.g\.|such as|for example)[,:]? ([^().]+)")
_KIND_INPUTS = word_set("type kind object entity resource value")
_MOST_KINDS = 30


class Kind(IntEnum):
    """A term matches only its own kind."""

    WORD, INPUT, VALUE, TOOL, ROUTE = range(5)


class Facet(NamedTuple):
    terms: Sequence[Collection[Hashable]]  # of each input, or of each producer
    weight: int = 0
    kind: Kind = Kind.WORD


class Query(NamedTuple):
    """One input that producers are sought for."""

    need: InputProfile
    consumer: Profile
    users: Sequence[Profile]  # the operations of its tool that take it alike
    hints: Sequence[Hint]
    banned: Sequence[str]  # tools that a rule forbids


def input_facets(queries: Sequence[Query]) -> dict[str, Facet]:
    needs, tools = [each.need for each in queries], [each.consumer for each in queries]
    texts = [each.slot.description for each in needs]

    def heads(least: float) -> list[list[str]]:
        return [[g.entity[-1] for g in each.guesses if g.weight >= least] for each in needs]

    return {
        "entity": Facet(heads(0.9), 6),
        "likely_entity": Facet(heads(0.7), 4),
        "any_entity": Facet(heads(0), 3),
        "first_entity": Facet([each.entity[-1:] for each in needs]),
        "qualifier": Facet([*map(_qualifiers, needs)], 3),
        "name": Facet([set(each.slot.words) - _EMPTY_WORDS for each in needs], 5),
        "text": Facet([_words_of(first_sentence(each)) for each in texts], 1),
        "tool_name": Facet([each.name_terms for each in tools], 2),
        "tool_text": Facet([each.text_terms for each in tools]),
        "tool_input": Facet([each.takes for each in tools]),
        "input": Facet([(each.slot.words, _full_name(each)) for each in needs], 3, Kind.INPUT),
        "value": Facet([(value_name(each),) for each in needs], 0, Kind.VALUE),
        "given": Facet([each.takes for each in tools], 0, Kind.VALUE),
        "tool": Facet([(each.slug,) for each in tools], 4, Kind.TOOL),
        "hint": Facet([[h.producer.slug for h in q.hints] for q in queries], 12, Kind.TOOL),
        "own_hint": Facet(
            [[h.producer.slug for h in q.hints if h.own and h.cued] for q in queries], 0, Kind.TOOL
        ),
        "ban": Facet([each.banned for each in queries], 0, Kind.TOOL),
        "route": Facet([[n.collection] if n.collection else () for n in needs], 8, Kind.ROUTE),
    }


def producer_facets(tools: Sequence[Profile], vocabulary: Vocabulary) -> dict[str, Facet]:
    subjects = [_things(each.action.subjects, vocabulary) for each in tools]
    described = [_things(each.action.described, vocabulary) for each in tools]
    fields = [each.output.fields for each in tools]
    optional = [[slot.words for slot in each.slots if not slot.required] for each in tools]
    # What a tool says of its own inputs is no sign of what it yields.
    texts = [without_entries(each.tool.description, each.whole.inputs) for each in tools]

    def needs(test: Callable[[InputProfile], bool]) -> list[list[str]]:
        return [[name for name, need in t.requires.items() if need and test(need)] for t in tools]

    def entities(*, are_main: bool) -> list[list[str]]:
        own = ((f for f in each if f.is_main == are_main) for each in fields)
        return [[vocabulary.spell(e)[-1] for f in each for e in f.entities] for each in own]

    return {
        "subject": Facet([[subject[-1] for subject in each] for each in subjects], 6),
        "qualifier": Facet([each[0][:-1] if each else () for each in subjects]),
        "described": Facet([[subject[-1] for subject in each] for each in described], 4),
        "kinds": Facet([*map(_kinds, tools)], 4),
        "name": Facet([each.name_terms | set(each.words) - _EMPTY_WORDS for each in tools], 3),
        "nouns": Facet([each.name_terms for each in tools]),
        "summary": Facet([each.text_terms for each in tools], 2),
        "text": Facet([*map(_words_of, texts)], 1),
        "returns": Facet([*map(returned_terms, texts)], 2),
        "records": Facet(entities(are_main=True), 4),
        "result": Facet(entities(are_main=False), 2),
        "compounds": Facet([[s for s in t.action.subjects if s[1:]] for t in tools], 3, Kind.INPUT),
        "fields": Facet([[f.label for f in each if f.depth < 2] for each in fields], 3, Kind.INPUT),
        "required": Facet([*map(_required, tools)], -12, Kind.INPUT),
        "optional": Facet(optional, 0, Kind.INPUT),
        "needs": Facet([each.requires for each in tools], 0, Kind.VALUE),
        "takes": Facet([each.takes for each in tools], 0, Kind.VALUE),
        "lookups": Facet(needs(lambda need: need.by_id), 0, Kind.VALUE),
        "scopes": Facet(needs(lambda need: need.nature is Nature.SCOPE), 0, Kind.VALUE),
        "tool": Facet([(each.slug,) for each in tools], 6, Kind.TOOL),
        "route": Facet([[each.collection] if each.route else () for each in tools], 6, Kind.ROUTE),
    }


def _full_name(need: InputProfile) -> Phrase:
    """A `parent` of the form `shelves/*` is not the `parent` of the form `shops/*`."""
    has_form = need.generic and need.guesses and need.guesses[0].basis is Basis.TEMPLATE
    return (need.entity[-1], *need.slot.words) if has_form else need.slot.words


def _required(tool: Profile) -> list[Phrase]:
    names = {id(need.slot): _full_name(need) for need in tool.needs}
    return [names.get(id(slot), slot.words) for slot in tool.slots if slot.required]


def _qualifiers(need: InputProfile) -> list[str]:
    return [word for guess in need.guesses[:2] if guess.weight >= 0.9 for word in guess.entity[:-1]]


def _things(subjects: Sequence[Phrase], vocabulary: Vocabulary) -> list[Phrase]:
    """Where a task list is a thing of its own, a tool for those is no tool for tasks."""
    spelt = list(map(vocabulary.spell, subjects))
    shortened = {each[:-1] for each in spelt if vocabulary.is_thing(each)}
    return [each for each in spelt if each not in shortened]


@lru_cache(1 << 14)
def _words_of(text: str) -> frozenset[str]:
    words = prose_terms(text) - _EMPTY_WORDS
    return words | grams(text) if is_foreign(text) else words


def _kinds(tool: Profile) -> Sequence[str]:
    """What a general search can be asked for, or what a verb makes: booking makes a booking."""
    if tool.action.role in READERS:
        askers = (each for each in tool.slots if not _KIND_INPUTS.isdisjoint(each.words[-1:]))
        return [kind for each in askers for kind in _choices(each)]
    verb = tool.action.verb
    stem = verb.removesuffix("e")
    nouns = (f"{stem}ing", f"{stem}ation", f"{stem}ion", f"{verb}ment")
    return (*nouns, verb.replace("scribe", "scription")) if len(verb) > 2 else ()


def _choices(asker: Parameter) -> Iterator[str]:
    examples = _EXAMPLES.search(asker.description, 0, 400) if asker.required else None
    for kind in (asker.shape.choices or (examples[1].split(",") if examples else ()))[:_MOST_KINDS]:
        yield from (word for word in terms(str(kind))[-1:] if not is_verb(word))
