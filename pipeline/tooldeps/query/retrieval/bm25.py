"""How well each tool's words fit a request."""

import logging
import re
from collections.abc import Iterable, Sequence

import bm25s
import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA

from tooldeps.catalog import Effect
from tooldeps.graph.model import Node
from tooldeps.query.retrieval.request import Lexicon, Request, Sense
from tooldeps.query.retrieval.texts import ToolText
from tooldeps.support.grouping import grouped

Scores = NDArray[np.float32]  # one for each tool

_REMEMBERED_SENSES = 500
# A capital marks a name, and short words have many neighbours.
_LONG_WORD = re.compile(r"\b[a-z]{6,}\b")

# bm25s sets its own logger to DEBUG, which would fill the log of any program that has one.
logging.getLogger("bm25s").setLevel(logging.WARNING)


class _Text:
    """BM25 over some parts of every tool. Each part has its own lengths and rare words."""

    def __init__(self, lexicon: Lexicon, *parts: Sequence[str]) -> None:
        self._zeros = np.zeros(len(parts[0]), dtype=np.float32)
        self._scale = float(np.log(len(parts[0]) + 1))  # a rare word counts alike in any catalog
        self._indexes = []
        self._by_sense: dict[Sense, Scores] = {}
        for texts in parts:
            corpus = [lexicon.topical(text) for text in texts]
            if any(corpus):
                self._indexes.append(bm25s.BM25())
                self._indexes[-1].index(corpus, show_progress=False)

    def knows(self, term: str) -> bool:
        return any(term in index.vocab_dict for index in self._indexes)

    def score_words(self, terms: Iterable[str]) -> Scores:
        return sum((self._score(index, terms) for index in self._indexes), self._zeros)

    def score_senses(self, senses: Iterable[Sense]) -> Scores:
        return sum(map(self._score_sense, senses), self._zeros)

    def _score_sense(self, sense: Sense) -> Scores:
        """A tool scores by the one wording that suits it best, so synonyms do not pile up."""
        if (scores := self._by_sense.get(sense)) is None:
            scores = self._zeros
            for index in self._indexes:
                known = [w for w in sense.wordings if all(term in index.vocab_dict for term in w)]
                options = [self._score(index, wording) / len(wording) ** 0.5 for wording in known]
                scores = scores + np.max([self._zeros, *options], axis=0)
            if len(self._by_sense) < _REMEMBERED_SENSES:
                self._by_sense[sense] = scores
        return scores

    def _score(self, index: bm25s.BM25, terms: Iterable[str]) -> Scores:
        known = [term for term in terms if term in index.vocab_dict]
        return index.get_scores(known) / self._scale if known else self._zeros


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
    def __init__(
        self, nodes: Sequence[Node], documents: Sequence[ToolText], lexicon: Lexicon
    ) -> None:
        self._lexicon = lexicon
        names = [f"{each.name} {each.title}" for each in documents]
        self._name_words = sorted({word for name in names for word in name.split()})
        self._about = _Text(
            lexicon,
            names,
            [each.summary for each in documents],
            [f"{each.place} {each.description}" for each in documents],
        )
        self._inputs = _Text(lexicon, [each.inputs for each in documents])
        self._reads = np.array([node.read_only for node in nodes], dtype=np.float32)
        topical, known_verbs = lexicon.topical, lexicon.verbs
        verbs = [[term for term in topical(name) if term in known_verbs][:1] for name in names]
        self._verbs = _Sets(verbs)
        self._nouns = _Sets(
            [
                set(topical(d.name)).difference(verb)
                for d, verb in zip(documents, verbs, strict=True)
            ]
        )

    def knows_any(self, terms: Iterable[str]) -> bool:
        return any(self._about.knows(term) or self._inputs.knows(term) for term in terms)

    def respelled(self, request: str) -> str:
        """Mend each unknown word that is one slip away from a word in a tool's name."""
        return _LONG_WORD.sub(lambda match: self._respelled(match.group()), request)

    def _respelled(self, word: str) -> str:
        terms = self._lexicon.topical(word)
        if all(self._about.knows(term) or term in self._lexicon.phrases for term in terms):
            return word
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
