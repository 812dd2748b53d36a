"""How well each tool's words fit a request."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import bm25s
import numpy as np
from numpy.typing import NDArray

from tooldeps.graph.model import Node
from tooldeps.model import Effect
from tooldeps.query.documents import Document
from tooldeps.query.lexicon import Mention, Reading, Sense, lexicon
from tooldeps.query.terms import Terms

Scores = NDArray[np.float32]


class _Field:
    """BM25 over one part of every tool."""

    def __init__(self, texts: Sequence[Sequence[str]]) -> None:
        self._size = len(texts)
        self._index = bm25s.BM25()
        self._known = {term for text in texts for term in text}
        if self._known:
            self._index.index(list(texts), show_progress=False)
        self._scale = float(np.log(self._size + 1))  # a rare word counts alike in any catalog

    def score(self, terms: Iterable[str]) -> Scores:
        known = [term for term in terms if term in self._known]
        if not known:
            return np.zeros(self._size, dtype=np.float32)
        scores: Scores = self._index.get_scores(known) / self._scale
        return scores

    def best(self, wordings: Iterable[Terms]) -> Scores:
        """Score each tool by the wording that suits it best."""
        scores = np.zeros(self._size, dtype=np.float32)
        for wording in wordings:
            if self._known.issuperset(wording):
                np.maximum(scores, self.score(wording) / len(wording) ** 0.5, out=scores)
        return scores


class LexicalIndex:
    def __init__(self, nodes: Sequence[Node], documents: Sequence[Document]) -> None:
        topical = lexicon().topical
        names = [list(dict.fromkeys(topical(f"{d.name} {d.title}"))) for d in documents]
        self._fields = {
            "name": _Field(names),
            "summary": _Field([topical(d.summary) for d in documents]),
            "description": _Field([topical(f"{d.place} {d.description}") for d in documents]),
            "inputs": _Field([topical(d.inputs) for d in documents]),
            "outputs": _Field([topical(d.outputs) for d in documents]),
        }
        self._size = len(nodes)
        self._effects = {e: np.array([n.effect is e for n in nodes], np.float32) for e in Effect}
        verbs = lexicon().verbs
        self._verbs = _postings([[t for t in name if t in verbs][:1] for name in names])
        own = [list(dict.fromkeys(topical(d.name))) for d in documents]
        nouns = [
            [t for t in name if t != next((v for v in name if v in verbs), None)] for name in own
        ]
        self._nouns = _postings(nouns)
        self._noun_counts = np.array([len(name) for name in nouns], dtype=np.float32)

    def signals(self, reading: Reading) -> dict[str, Scores]:
        things = _by_position(reading.mentions, actions=False)
        actions = _by_position(reading.mentions, actions=True)
        signals = {}
        for name, field in self._fields.items():
            signals[name] = field.score(reading.words)
            signals[f"{name}_thing"] = self._sum(field.best(_wordings(g)) for g in things)
            signals[f"{name}_action"] = self._sum(field.best(_wordings(g)) for g in actions)
        meant = {term for group in things + actions for w in _wordings(group) for term in w}
        covered = self._count(self._nouns, meant.union(reading.words))
        signals["covered"] = covered / np.maximum(self._noun_counts, 1)
        signals["uncovered"] = self._noun_counts - covered
        signals["literal_covered"] = self._count(self._nouns, reading.words) / np.maximum(
            self._noun_counts, 1
        )
        lead = [] if reading.is_question or not actions else actions[0]
        signals["lead_verb"] = self._count(self._verbs, {w[-1] for w in _wordings(lead)})
        signals["any_verb"] = self._count(
            self._verbs, {w[-1] for g in actions for w in _wordings(g)}
        )
        signals["said_verb"] = self._count(self._verbs, reading.words)
        effects = {sense.effect for sense in lead if sense.effect}
        signals["lead_effect"] = self._sum(self._effects[e] for e in effects)
        signals["any_effect"] = self._sum(
            self._effects[e] for e in {s.effect for g in actions for s in g if s.effect}
        )
        asks = reading.is_question or effects == {Effect.READ}
        signals["asks_read"] = self._effects[Effect.READ] * asks
        signals["read"] = self._effects[Effect.READ]
        signals["delete"] = self._effects[Effect.DELETE] * (
            Effect.DELETE not in {s.effect for g in actions for s in g}
        )
        return signals

    def _sum(self, parts: Iterable[Scores]) -> Scores:
        return sum(parts, np.zeros(self._size, dtype=np.float32))

    def _count(self, postings: dict[str, NDArray[np.intp]], terms: Iterable[str]) -> Scores:
        counts = np.zeros(self._size, dtype=np.float32)
        for term in terms:
            if term in postings:
                counts[postings[term]] += 1
        return counts


def _postings(texts: Sequence[Sequence[str]]) -> dict[str, NDArray[np.intp]]:
    rows = defaultdict(list)
    for row, terms in enumerate(texts):
        for term in terms:
            rows[term].append(row)
    return {term: np.array(found, dtype=np.intp) for term, found in rows.items()}


def _by_position(mentions: Iterable[Mention], *, actions: bool) -> list[tuple[Sense, ...]]:
    """The senses at each place in the request; a repeat adds nothing."""
    senses = defaultdict(list)
    for mention in mentions:
        for sense in mention.senses:
            if (sense.effect is not None) == actions:
                senses[mention.position].append(sense)
    return list(dict.fromkeys(map(tuple, senses.values())))


def _wordings(senses: Iterable[Sense]) -> set[Terms]:
    return {wording for sense in senses for wording in sense.wordings}
