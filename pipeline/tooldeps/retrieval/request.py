"""Reading a request in everyday words: what it is about, and what it wants done."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from tooldeps.catalog import Effect
from tooldeps.retrieval.stems import Terms, terms_of
from tooldeps.storage.files import read_text

_GAP = "*"
_LONGEST_GAP = 5
_NAME = re.compile(r"""(?<=[a-z,] )[A-Z][a-z]\w*|(?<!\w)['"\u2018\u201c](?=\w)""")
_CLAUSE_BREAK = re.compile(r"(?:[.;?!,]\s+|\n|\b(?:and|then|also|after that)\s+)+", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Sense:
    """What a catalog may say for one action or one thing."""

    wordings: frozenset[Terms]
    effects: frozenset[Effect]  # empty for a thing


@dataclass(frozen=True, slots=True)
class Request:
    text: str
    words: Terms  # the request's own, less stop words
    things: tuple[Sense, ...]
    actions: tuple[Sense, ...]  # in the order of the request
    is_question: bool
    names_a_record: bool = False  # in quotes, or with a capital inside a sentence

    @property
    def meant(self) -> set[str]:
        """Every term that the request uses or stands for."""
        wordings = (wording for sense in self.things + self.actions for wording in sense.wordings)
        return set(self.words).union(*wordings)

    def apart_from(self, terms: Collection[str]) -> "Request":
        """The rest of the request, as a question: what else it speaks of may need looking up."""
        words = tuple(word for word in self.words if word not in terms)
        things = tuple(
            thing
            for thing in self.things
            if not any(wording[-1] in terms for wording in thing.wordings)
        )
        return Request(" ".join(words), words, things, (), is_question=True)


@dataclass(frozen=True)
class Lexicon:
    senses: list[tuple[Sense, list[Terms]]]  # each with the phrases that may mean it
    verbs: frozenset[str]  # the verbs of tool names
    stop_words: frozenset[str]
    question_words: frozenset[str]

    @cached_property
    def phrases(self) -> Mapping[str, Mapping[Terms, list[Sense]]]:
        """By first word."""
        found: defaultdict[str, dict[Terms, list[Sense]]] = defaultdict(dict)
        for sense, phrases in self.senses:
            for phrase in phrases:
                found[phrase[0]].setdefault(phrase, []).append(sense)
        return dict(found)

    def topical(self, text: str) -> list[str]:
        return [term for term in terms_of(text) if term not in self.stop_words]

    def read(self, request: str) -> Request:
        terms = terms_of(request)
        found = list(self._matches(terms))
        things: defaultdict[int, list[Sense]] = defaultdict(list)
        actions: defaultdict[int, list[Sense]] = defaultdict(list)
        for places, sense in found:
            # In "call off", "call" has no sense of its own.
            if not any(places < other for other, _ in found):
                (actions if sense.effects else things)[min(places)].append(sense)
        return Request(
            text=request,
            words=tuple(dict.fromkeys(term for term in terms if term not in self.stop_words)),
            things=_merged(things.values()),
            actions=_merged(actions.values()),
            is_question=self._is_question(terms),
            names_a_record=any(map(self._is_a_name, _NAME.findall(request))),
        )

    def clauses(self, request: str) -> list[str]:
        """Split "find X and delete Y" before each new verb, but leave "X and Y" whole."""
        clauses: list[str] = []
        for piece in _CLAUSE_BREAK.split(request):
            if not clauses or self._opens_clause(terms_of(piece)):
                clauses.append(piece)
            else:
                clauses[-1] += f" {piece}"
        return clauses

    def _is_a_name(self, word: str) -> bool:
        """A vendor or one of its products is no record."""
        return not any(term in self.phrases for term in terms_of(word))

    def _opens_clause(self, terms: Sequence[str]) -> bool:
        return self._is_question(terms) or any(
            sense.effects and 0 in places for places, sense in self._matches(terms)
        )

    def _is_question(self, terms: Sequence[str]) -> bool:
        """A polite order, such as "Can you delete it?", is no question."""
        is_polite = terms[1:2] in (["you"], ["we"], ["i"]) and terms[0] in ("can", "could", "will")
        return bool(terms) and terms[0] in self.question_words and not is_polite

    def _matches(self, terms: Sequence[str]) -> Iterator[tuple[frozenset[int], Sense]]:
        for start, term in enumerate(terms):
            for phrase, senses in self.phrases.get(term, {}).items():
                if places := _places(terms, start, phrase):
                    yield from ((frozenset(places), sense) for sense in senses)


@cache
def lexicon(*more_things: tuple[str, str]) -> Lexicon:
    """General English, with any further lines for its `things`."""
    from tooldeps.storage.yaml12 import parse_yaml

    path = Path(__file__).with_name("synonyms.yaml")
    (data,) = parse_yaml(read_text(path), str(path))
    sections = [({Effect(name)}, lines.items()) for name, lines in data["actions"].items()]
    senses = []
    verbs: set[str] = set()
    for effects, lines in [*sections, (set(), [*data["things"].items(), *more_things])]:
        for wordings, everyday in lines:
            sense = Sense(frozenset(_phrases(wordings)), frozenset(effects))
            own = _phrases(wordings) if effects else ()
            verbs.update(wording[-1] for wording in own)
            senses.append((sense, list(dict.fromkeys(_phrases(everyday) + own))))
    return Lexicon(
        senses,
        frozenset(verbs),
        frozenset(terms_of(data["stop_words"])),
        frozenset(terms_of(data["question_words"])),
    )


def _phrases(line: str) -> tuple[Terms, ...]:
    return tuple(
        tuple(term for word in phrase.split() for term in terms_of(word) or [_GAP])
        for phrase in line.split(",")
    )


def _places(terms: Sequence[str], start: int, phrase: Terms) -> list[int]:
    """Where the words of a phrase stand, if it begins at `start`. It has at most one gap."""
    gap = phrase.index(_GAP) if _GAP in phrase else len(phrase)
    head, tail = phrase[:gap], phrase[gap + 1 :]
    if tuple(terms[start : start + gap]) == head:
        for resume in range(start + gap, start + gap + _LONGEST_GAP + 1):
            if tuple(terms[resume : resume + len(tail)]) == tail:
                return [*range(start, start + gap), *range(resume, resume + len(tail))]
    return []


def _merged(groups: Iterable[list[Sense]]) -> tuple[Sense, ...]:
    """One sense for each place in the request, holding all that it may mean; none twice."""
    senses = (
        Sense(
            frozenset(wording for sense in group for wording in sense.wordings),
            frozenset(effect for sense in group for effect in sense.effects),
        )
        for group in groups
    )
    return tuple(dict.fromkeys(senses))
