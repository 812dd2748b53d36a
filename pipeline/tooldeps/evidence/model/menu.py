"""A toolkit as a model sees it: each source in brief, and which are closest to an input."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Any

from tooldeps.catalog import Effect, Tool
from tooldeps.evidence.model.question import Menu, ModelQuestion, Supplier
from tooldeps.inference.inputs.profile import Nature
from tooldeps.inference.profiles import Profile, Toolkit
from tooldeps.language.lexicon import KEYS, STOP_WORDS
from tooldeps.language.prose import grams, is_foreign
from tooldeps.language.words import terms
from tooldeps.support.grouping import grouped

# Budgets, in tokens.
WHOLE_TOOLKIT = 8000  # a toolkit that fits is shown whole
SHARED = 1200  # of a larger one: the sources that most inputs lean on
CLOSEST = 2400  # and those closest to the inputs of one call

_TEXT_LENGTHS = (400, 140)  # of a description; the first at which the whole toolkit fits
_MOST_FIELDS = 6
_MOST_RANKED = 60
_TOPIC_LENGTH = 400


def menu_of(toolkit: Toolkit, uses: Counter[str]) -> Menu:
    """`uses` counts the links from each tool."""
    producers = [each for each in toolkit.profiles if each.can_produce]
    for length in _TEXT_LENGTHS:
        shared = sources = [_source(each, length) for each in producers]
        if sum(each.tokens for each in sources) <= WHOLE_TOOLKIT:
            break
    else:
        useful = sorted(sources, key=lambda s: (not s.reads, -uses[s.tool.slug], len(s.requires)))
        shared = _within(SHARED, useful)
    return Menu(
        tools={each.slug: each.whole for each in toolkit.profiles},
        sources=dict(grouped((each.tool.slug, each) for each in sources)),
        shared=shared,
        is_whole=len(shared) == len(sources),
    )


def further_sources(questions: Sequence[ModelQuestion]) -> list[Supplier]:
    """What one call shows besides the shared sources. Its inputs take turns."""
    if questions[0].menu.is_whole:
        return []
    shared = set(questions[0].menu.shared)
    ranked = in_turn(question.closest for question in questions)  # kept guesses lead
    return _within(CLOSEST, (source for source in ranked if source not in shared))


def in_turn(rankings: Iterable[Iterable[Supplier]]) -> list[Supplier]:
    return list(dict.fromkeys(each for turn in zip_longest(*rankings) for each in turn if each))


def shortened(text: object, length: int) -> str:
    return " ".join(text.split())[:length] if isinstance(text, str) else ""


def settings_of(arguments: Mapping[str, Any]) -> Iterator[str]:
    """A selector in words, such as `action=get`."""
    for name, value in arguments.items():
        if isinstance(value, Mapping):
            yield from settings_of(value)
        else:
            yield f"{name}={'|'.join(map(str, value)) if isinstance(value, list) else value}"


class RelatedSources:
    """An index of a toolkit's sources by the words of their names, descriptions and results."""

    def __init__(self, menu: Menu) -> None:
        sources = [each for group in menu.sources.values() for each in group]
        self._size = len(sources)
        self._holders: defaultdict[str, list[Supplier]] = defaultdict(list)
        for source in sources:
            told = (source.brief.get(key, "") for key in ("does", "returns"))
            name = f"{source.tool.local_name} {' '.join(settings_of(source.arguments))}"
            for term in _topic(name, " ".join(map(str, told))):
                self._holders[term].append(source)

    def ranked(self, tool: Tool, name: str, description: str) -> list[Supplier]:
        """Those that share words with one input or its tool, closest first."""
        weights = dict.fromkeys(_topic(tool.local_name, tool.description), 1)
        weights |= dict.fromkeys(_topic("", description), 2) | dict.fromkeys(_topic(name, ""), 4)
        scores: defaultdict[Supplier, float] = defaultdict(float)
        for term, weight in weights.items():
            if holders := self._holders.get(term):
                gain = weight * math.log(1 + self._size / len(holders))
                for source in holders:
                    scores[source] += gain if source.reads else gain / 2
        return sorted(scores, key=lambda each: (-scores[each], each.name))[:_MOST_RANKED]


def _topic(name: str, description: str) -> list[str]:
    text = description[:_TOPIC_LENGTH]
    words = {*terms(name), *terms(text), *(grams(text) if is_foreign(text) else ())}
    return sorted(words - STOP_WORDS - KEYS)


def _source(profile: Profile, length: int) -> Supplier:
    settings = ", ".join(settings_of(profile.arguments))
    fields = (each.path for each in profile.output.fields if each.key and not each.assumed)
    reads = profile.action.effect is Effect.READ
    needed = (
        n.slot.name for n in profile.needs if n.slot.required and n.nature is not Nature.SCOPE
    )
    brief = {
        "name": f"{profile.slug}({settings})" if settings else profile.slug,
        "route": shortened(profile.whole.operation, length),
        "does": shortened(profile.tool.description or profile.tool.title, length),
        "requires": shortened(", ".join(needed), length),
        "returns": shortened(" ".join([p.lstrip("$.") for p in fields][:_MOST_FIELDS]), length),
        "writes": not reads,
        "deprecated": profile.deprecated,
    }
    return Supplier(
        tool=profile.whole,
        arguments=profile.arguments,
        brief={key: value for key, value in brief.items() if value},
        requires=frozenset(slot.name for slot in profile.slots if slot.required),
        reads=reads,
    )


def _within(budget: int, sources: Iterable[Supplier]) -> list[Supplier]:
    kept = []
    for source in sources:
        if (budget := budget - source.tokens) < 0:
            break
        kept.append(source)
    return sorted(kept, key=lambda source: source.name)
