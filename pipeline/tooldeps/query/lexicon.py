"""Reading a request in everyday words: what it is about, and what it wants done."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yaml

from tooldeps.model import Effect
from tooldeps.query.terms import Terms, terms_of

_GAP = "*"
_LONGEST_GAP = 5


@dataclass(frozen=True, slots=True)
class Sense:
    """One line of the lexicon: a catalog's words for one action or one thing."""

    wordings: tuple[Terms, ...]
    effect: Effect | None  # None for a thing


@dataclass(frozen=True, slots=True)
class Mention:
    """Words of a request that may mean one of several senses."""

    position: int
    words: Terms
    senses: tuple[Sense, ...]


@dataclass(frozen=True, slots=True)
class Reading:
    words: Terms  # the request's own, without stop words
    mentions: tuple[Mention, ...]
    is_question: bool


@dataclass(frozen=True, slots=True)
class Lexicon:
    phrases: Mapping[str, Mapping[Terms, list[Sense]]]  # by first word
    verbs: frozenset[str]  # the verbs of tool names
    stop_words: frozenset[str]
    question_words: frozenset[str]

    def topical(self, text: str) -> list[str]:
        return [term for term in terms_of(text) if term not in self.stop_words]

    def read(self, request: str) -> Reading:
        terms = terms_of(request)
        return Reading(
            words=tuple(dict.fromkeys(term for term in terms if term not in self.stop_words)),
            mentions=tuple(self._mentions(terms)),
            is_question=bool(terms) and terms[0] in self.question_words,
        )

    def _mentions(self, terms: Sequence[str]) -> Iterator[Mention]:
        for position, term in enumerate(terms):
            for phrase, senses in self.phrases.get(term, {}).items():
                if _opens_with(terms[position:], phrase):
                    words = tuple(word for word in phrase if word != _GAP)
                    yield Mention(position, words, tuple(senses))


@cache
def lexicon() -> Lexicon:
    text = Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8")
    data = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    sections = [(Effect(name), lines) for name, lines in data["actions"].items()]
    phrases: defaultdict[str, dict[Terms, list[Sense]]] = defaultdict(dict)
    verbs: set[str] = set()
    for effect, lines in [*sections, (None, data["things"])]:
        for wordings, everyday in lines.items():
            sense = Sense(_phrases(wordings), effect)
            own = sense.wordings if effect else ()
            verbs.update(wording[-1] for wording in own)
            for phrase in dict.fromkeys(_phrases(everyday) + own):
                phrases[phrase[0]].setdefault(phrase, []).append(sense)
    return Lexicon(
        dict(phrases),
        frozenset(verbs),
        frozenset(terms_of(data["stop_words"])),
        frozenset(terms_of(data["question_words"])),
    )


def _phrases(line: str) -> tuple[Terms, ...]:
    return tuple(
        tuple(term for word in phrase.split() for term in terms_of(word) or [_GAP])
        for phrase in line.split(",")
    )


def _opens_with(terms: Sequence[str], phrase: Terms) -> bool:
    if _GAP not in phrase:
        return tuple(terms[: len(phrase)]) == phrase
    gap = phrase.index(_GAP)
    return _opens_with(terms, phrase[:gap]) and any(
        _opens_with(terms[gap + skipped :], phrase[gap + 1 :])
        for skipped in range(_LONGEST_GAP + 1)
    )
