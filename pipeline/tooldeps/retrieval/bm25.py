"""How well each tool's words fit a request."""

import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from tooldeps.catalog import Effect
from tooldeps.graph.model import Node
from tooldeps.retrieval.request import Lexicon, Request, Sense
from tooldeps.retrieval.texts import ToolText
from tooldeps.support.grouping import grouped

Scores = NDArray[np.float32]  # one for each tool

_REMEMBERED_SENSES = 500
# A capital marks a name, and short words have many neighbours.
_LONG_WORD = re.compile(r"\b[a-z]{6,}\b")


@dataclass(frozen=True)
class Postings:
    """Each term's BM25 score in the tools that have it, as bm25s works them out."""

    # How the cache stores it.
    __pydantic_config__: ClassVar = {"ser_json_bytes": "base64", "val_json_bytes": "base64"}

    columns: dict[str, int]
    starts: list[int]  # of each column, in the next two
    rows: bytes
    scores: bytes

    @cached_property
    def _arrays(self) -> tuple[NDArray[np.int32], Scores]:
        return np.frombuffer(self.rows, "<i4"), np.frombuffer(self.scores, "<f4")

    def add(self, term: str, totals: Scores) -> None:
        rows, scores = self._arrays
        column = self.columns[term]
        span = slice(self.starts[column], self.starts[column + 1])
        totals[rows[span]] += scores[span]


@dataclass(frozen=True, slots=True)
class ToolWords:
    """The words of every tool, in values that a cache can hold."""

    about: list[Postings]
    inputs: list[Postings]
    name_words: list[str]
    verbs: list[list[str]]
    nouns: list[list[str]]


def tool_words(documents: Sequence[ToolText], lexicon: Lexicon) -> ToolWords:
    names = [f"{each.name} {each.title}" for each in documents]
    summaries = [each.summary for each in documents]
    descriptions = [f"{each.place} {each.description}" for each in documents]
    topical, known_verbs = lexicon.topical, lexicon.verbs
    verbs = [[term for term in topical(name) if term in known_verbs][:1] for name in names]
    return ToolWords(
        about=_postings(lexicon, names, summaries, descriptions),
        inputs=_postings(lexicon, [each.inputs for each in documents]),
        name_words=sorted({word for name in names for word in name.split()}),
        verbs=verbs,
        nouns=[
            sorted(set(topical(each.name)).difference(verb))
            for each, verb in zip(documents, verbs, strict=True)
        ],
    )


def _postings(lexicon: Lexicon, *parts: Sequence[str]) -> list[Postings]:
    import bm25s

    # It sets its own logger to DEBUG, which would fill the log of any program that has one.
    logging.getLogger("bm25s").setLevel(logging.WARNING)
    found = []
    for texts in parts:
        if any(corpus := [lexicon.topical(text) for text in texts]):
            index = bm25s.BM25()
            index.index(corpus, show_progress=False)
            found.append(
                Postings(
                    {term: column for term, column in index.vocab_dict.items() if term},
                    index.scores["indptr"].tolist(),
                    index.scores["indices"].astype("<i4").tobytes(),
                    index.scores["data"].astype("<f4").tobytes(),
                )
            )
    return found


class _Text:
    """BM25 over some parts of every tool. Each part has its own lengths and rare words."""

    def __init__(self, indexes: Sequence[Postings], tools: int) -> None:
        self._zeros = np.zeros(tools, dtype=np.float32)
        self._scale = float(np.log(tools + 1))  # a rare word counts alike in any catalog
        self._indexes = indexes
        self._by_sense: dict[Sense, Scores] = {}

    def knows(self, term: str) -> bool:
        return any(term in index.columns for index in self._indexes)

    def score_words(self, terms: Iterable[str]) -> Scores:
        return sum((self._score(index, terms) for index in self._indexes), self._zeros)

    def score_senses(self, senses: Iterable[Sense]) -> Scores:
        return sum(map(self._score_sense, senses), self._zeros)

    def _score_sense(self, sense: Sense) -> Scores:
        """A tool scores by the one wording that suits it best, so synonyms do not pile up."""
        if (scores := self._by_sense.get(sense)) is None:
            scores = self._zeros
            for index in self._indexes:
                known = [w for w in sense.wordings if all(term in index.columns for term in w)]
                options = [self._score(index, wording) / len(wording) ** 0.5 for wording in known]
                scores = scores + np.max([self._zeros, *options], axis=0)
            if len(self._by_sense) < _REMEMBERED_SENSES:
                self._by_sense[sense] = scores
        return scores

    def _score(self, index: Postings, terms: Iterable[str]) -> Scores:
        if not (known := [term for term in terms if term in index.columns]):
            return self._zeros
        totals = self._zeros.copy()
        for term in known:
            index.add(term, totals)
        return totals / self._scale


class _Sets:
    """Counts how many of some terms each tool has."""

    def __init__(self, sets: Sequence[Iterable[str]]) -> None:
        rows = grouped((term, row) for row, terms in enumerate(sets) for term in terms)
        self._rows = {term: np.array(found) for term, found in rows.items()}
        self._size = len(sets)
        self.totals = self.count(self._rows)

    def count(self, terms: Iterable[str]) -> Scores:
        counts = np.zeros(self._size, dtype=np.float32)
        for term in set(terms):
            if term in self._rows:
                counts[self._rows[term]] += 1
        return counts


class LexicalIndex:
    def __init__(self, nodes: Sequence[Node], words: ToolWords, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._name_words = words.name_words
        self._about = _Text(words.about, len(nodes))
        self._inputs = _Text(words.inputs, len(nodes))
        self._reads = np.array([node.read_only for node in nodes], dtype=np.float32)
        self._verbs = _Sets(words.verbs)
        self._nouns = _Sets(words.nouns)

    def knows_any(self, terms: Iterable[str]) -> bool:
        return any(self._about.knows(term) or self._inputs.knows(term) for term in terms)

    def respelled(self, request: str) -> str:
        """Mend each unknown word that is one slip away from a word in a tool's name."""
        return _LONG_WORD.sub(lambda match: self._respelled(match.group()), request)

    def _respelled(self, word: str) -> str:
        terms = self._lexicon.topical(word)
        if all(self._about.knows(term) or term in self._lexicon.phrases for term in terms):
            return word
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        near = process.extractOne(word, self._name_words, scorer=OSA.distance, score_cutoff=1)
        return near[0] if near and near[0][0] == word[0] else word

    def signals(self, reading: Request) -> dict[str, Scores]:
        """The evidence for each tool, by kind; `ranking.WEIGHTS` says what each kind is."""
        order = () if reading.is_question else reading.actions[:1]
        asks_to_read = reading.is_question or _effects(order) == {Effect.READ}
        asks_to_write = bool(order) and Effect.READ not in _effects(order)
        nouns_meant = self._nouns.count(reading.meant)
        return {
            "words": self._about.score_words(reading.words),
            "things": self._about.score_senses(reading.things),
            "order": self._about.score_senses(order) + self._inputs.score_senses(order),
            "inputs": self._inputs.score_words(reading.words),
            "name_meant": nouns_meant / np.maximum(self._nouns.totals, 1),
            "name_unmeant": self._nouns.totals - nouns_meant,
            "any_verb": self._verbs.count(_verbs(reading.actions)),
            "reads_as_asked": self._reads * asks_to_read,
            "only_reads": self._reads * asks_to_write,
        }


def _verbs(actions: Iterable[Sense]) -> set[str]:
    return {wording[-1] for action in actions for wording in action.wordings}


def _effects(actions: Iterable[Sense]) -> set[Effect]:
    return {effect for action in actions for effect in action.effects}
