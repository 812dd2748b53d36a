"""Inputs and producers as sets of terms, grouped by where each term was found.

A *facet* is one such group, such as the words of a tool's name. Most signals count the terms that
a facet of the input shares with a facet of the producer. Terms that are not words carry a prefix:
`@` for an input's name, `=` for the thing that it takes, `#` for a tool, `/` for a route.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from tooldeps.inference.description.hints import Hint
from tooldeps.inference.description.mentions import Directory
from tooldeps.inference.inputs.parameters import Parameter
from tooldeps.inference.inputs.profile import InputProfile, Nature
from tooldeps.inference.outputs import Standing
from tooldeps.inference.profiles import Profile, value_name
from tooldeps.inference.vocabulary import Vocabulary
from tooldeps.language.lexicon import KEYS, PLAIN_VERBS, STOP_WORDS, VIEW_NOUNS, word_set
from tooldeps.language.prose import (
    first_sentence,
    grams,
    is_foreign,
    keyed_nouns,
    prose_terms,
    returned_terms,
)
from tooldeps.language.verbs import READERS, is_verb
from tooldeps.language.words import Phrase, terms

Facets = dict[str, Iterable[str]]

_EMPTY_WORDS = STOP_WORDS | KEYS | VIEW_NOUNS | PLAIN_VERBS
_POINTER = re.compile(
    r"\b(?:from|(?:returned|obtained|shown|listed|given|issued) (?:by|in|when)) (?:the|an?|your) "
    r"([\w -]{3,50})"
)
_EXAMPLES = re.compile(r"\b(?:e\.g\.|such as|for example)[,:]? ([^().]+)")
_KIND_INPUTS = word_set("type kind object entity resource value")
_MOST_KINDS = 30
_STEM = 4  # letters by which `recitation` is like `reciter`


class Query(NamedTuple):
    """One input that producers are sought for."""

    need: InputProfile
    users: Sequence[Profile]  # the operations of its tool that take it alike
    hints: Sequence[Hint]
    banned: Sequence[str]  # tools that a rule forbids

    @property
    def consumer(self) -> Profile:
        return self.users[0]


def query_facets(query: Query, directory: Directory) -> Facets:
    need, consumer, text = query.need, query.consumer, query.need.slot.description
    name = terms(need.slot.name)
    own_words = [word for word in name if word not in _EMPTY_WORDS]
    hints = [(hint, f"#{hint.producer.slug}") for hint in query.hints]
    return {
        "entity": [g.entity[-1] for g in need.guesses if g.weight >= 0.9],
        "likely_entity": [g.entity[-1] for g in need.guesses if g.weight >= 0.7],
        "any_entity": [g.entity[-1] for g in need.guesses],
        "first_entity": need.entity[-1:],
        "qualifier": [w for g in need.guesses[:2] if g.weight >= 0.9 for w in g.entity[:-1]],
        "name": own_words,
        "stem": [f"~{word[:_STEM]}" for word in (*own_words, *need.entity[-1:])],
        "key": [key for key in need.keys if key != "id"],
        "text": _words_of(first_sentence(text)),
        "source": _sources_in(text),
        "sibling": [n.entity[-1] for n in consumer.needs if n is not need and n.by_id and n.entity],
        "tool_name": consumer.name_terms,
        "tool_text": consumer.text_terms,
        "input": [f"@{' '.join(name)}"],
        "value": [f"={value_name(need)}"],
        "given": [f"={each}" for each in consumer.takes],
        "tool": [f"#{consumer.slug}"],
        "mention": [f"#{slug}" for slug in directory.named_in(consumer.whole.description)],
        "hint": [slug for hint, slug in hints if not hint.against],
        "own_hint": [slug for hint, slug in hints if hint.own and hint.cued and not hint.against],
        "warning": [slug for hint, slug in hints if hint.against],
        "ban": [f"#{slug}" for slug in query.banned],
        "route": [f"/{'/'.join(need.collection)}"] if need.collection else (),
        "area": _areas(consumer),
    }


def producer_facets(producer: Profile, vocabulary: Vocabulary, directory: Directory) -> Facets:
    action, text, spell = producer.action, producer.tool.description, vocabulary.spell
    subjects = _things(action.subjects, vocabulary)
    fields = producer.output.fields
    required = producer.requires.items()
    return {
        "subject": [subject[-1] for subject in subjects],
        "main_subject": [subject[-1] for subject in subjects[:1]],
        "qualifier": [word for subject in subjects[:1] for word in subject[:-1]],
        "described": [subject[-1] for subject in _things(action.described, vocabulary)],
        "kinds": _kinds(producer.slots) if action.role in READERS else _made_by(action.verb),
        "name": producer.name_terms.union(w for w in producer.words if w not in _EMPTY_WORDS),
        "verb": [action.verb] if action.role not in READERS else (),
        "nouns": producer.name_terms,
        "stem": [f"~{word[:_STEM]}" for word in producer.text_terms],
        "summary": producer.text_terms,
        "text": _words_of(text),
        "returns": returned_terms(text),
        "keyed": keyed_nouns(text),
        "records": [spell(e)[-1] for f in fields if f.place is Standing.MAIN for e in f.entities],
        "result": [
            spell(e)[-1] for f in fields if f.place is not Standing.MAIN for e in f.entities
        ],
        "fields": [f"@{' '.join(f.label)}" for f in fields if f.depth < 2],
        "keys": [f.key for f in fields if f.inherits],
        "required": [f"@{' '.join(terms(s.name))}" for s in producer.slots if s.required],
        "optional": [f"@{' '.join(terms(s.name))}" for s in producer.slots if not s.required],
        "needs": [f"={name}" for name, _ in required],
        "takes": [f"={name}" for name in producer.takes],
        "lookups": [f"={name}" for name, need in required if need and need.by_id],
        "scopes": [f"={name}" for name, need in required if need and need.nature is Nature.SCOPE],
        "tool": [f"#{producer.slug}"],
        "mention": [f"#{slug}" for slug in directory.named_in(text)],
        "route": [f"/{'/'.join(producer.collection)}"] if producer.route else (),
        "area": _areas(producer),
    }


def _things(subjects: Sequence[Phrase], vocabulary: Vocabulary) -> list[Phrase]:
    """Where a task list is a thing of its own, a tool for those is no tool for tasks."""
    spelt = list(map(vocabulary.spell, subjects))
    shortened = {each[:-1] for each in spelt if vocabulary.is_thing(each)}
    return [each for each in spelt if each not in shortened]


def _areas(tool: Profile) -> list[str]:
    return [f"^{each}" for each in (*tool.areas, tool.tool.service) if each]


@lru_cache(1 << 14)
def _words_of(text: str) -> frozenset[str]:
    return (prose_terms(text) - _EMPTY_WORDS) | (grams(text) if is_foreign(text) else frozenset())


@lru_cache(1 << 14)
def _sources_in(text: str) -> Phrase:
    """What an input's text points at, as "from the page snapshot" does."""
    phrases = (terms(each) for each in _POINTER.findall(text, 0, 400))
    return tuple(
        word for phrase in phrases for word in phrase[:3] if word not in _EMPTY_WORDS - PLAIN_VERBS
    )


def _kinds(inputs: Sequence[Parameter]) -> Iterator[str]:
    """The kinds of thing that a general search can be asked for."""
    for each in inputs:
        if _KIND_INPUTS.isdisjoint(terms(each.name)[-1:]):
            continue
        examples = _EXAMPLES.search(each.description, 0, 400) if each.required else None
        for kind in (each.shape.choices or (examples[1].split(",") if examples else ()))[
            :_MOST_KINDS
        ]:
            yield from (word for word in terms(str(kind))[-1:] if not is_verb(word))


def _made_by(verb: str) -> Phrase:
    """Booking a flight makes a booking."""
    stem = verb.removesuffix("e")
    nouns = (f"{stem}ing", f"{stem}ation", f"{stem}ion", f"{verb}ment")
    return (*nouns, verb.replace("scribe", "scription")) if len(verb) > 2 else ()
