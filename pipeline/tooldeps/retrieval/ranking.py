"""How likely each tool is to be the one that a request is after."""

import threading
import weakref
from collections.abc import Iterator
from typing import cast

import numpy as np

from tooldeps.graph.memo import per_graph
from tooldeps.graph.model import Graph
from tooldeps.retrieval.bm25 import LexicalIndex, Scores
from tooldeps.retrieval.embedding import Embedder, Vectors
from tooldeps.retrieval.index import index_of
from tooldeps.retrieval.request import Request
from tooldeps.retrieval.texts import documents_of

# Each signal's weight without and with the sentence model, as eval/fit_search.py prints them.
WEIGHTS = {
    "words": (2.45, 0.50),  # the request's own words, in the name, summary and description
    "things": (2.42, 2.15),  # a catalog's words for the things that the request mentions
    "order": (0.53, 0.32),  # a catalog's words for the request's first verb
    "inputs": (3.13, 2.34),  # the request's own words, in the inputs
    "name_meant": (1.52, 0.98),  # the share of the name's nouns that the request accounts for
    "name_unmeant": (-0.40, -0.52),  # how many it does not: the general tool beats the special one
    "any_verb": (1.53, 1.64),  # the name's verb stands for one of the request's
    "reads_as_asked": (1.88, 2.14),  # a question, and a tool that reads
    "only_reads": (-2.66, -2.42),  # an order to change something, and a tool that reads
    "deprecated": (-0.99, -0.69),
    "promoted": (0.42, 0.62),  # the catalog's tags put it forward, or in the background
    "breadth": (0.50, 0.61),  # how many inputs it takes
    "depth": (-0.27, -0.19),  # how many looked-up values it requires
    "meaning": (0.00, 1.57),  # the sentence model's similarity
}
_MAX_CLAUSES = 8
_REST_SHARE = 0.3
_CLAUSE_SHARE = 0.7
_CONTEXT = 0.3  # how much the whole request counts in reading a clause such as "delete it"
_SIMILARITY_SCALE = 10  # brings it to the range of the other signals


class Ranker:
    def __init__(self, graph: Graph) -> None:
        self.slugs = list(graph.nodes)
        index = index_of(graph)
        self._graph = weakref.ref(graph)  # `per_graph` would otherwise keep it alive
        self._names = index.names
        self._lexicon = index.lexicon
        self._lexical = LexicalIndex(list(graph.nodes.values()), index.words, self._lexicon)
        self._priors = {name: np.array(row, np.float32) for name, row in index.priors.items()}
        self._vectors: dict[Embedder, Vectors] = {}
        self._embedding = threading.Lock()

    def read(self, request: str) -> Request:
        return self._lexicon.read(self._lexical.respelled(request))

    def rank(self, reading: Request, embedder: Embedder | None, count: int) -> dict[str, float]:
        """Return the best match, then the likeliest others, each with its chance of being used."""
        if not embedder and not self._lexical.knows_any(reading.meant):
            return {}
        whole = self._scores(reading, embedder)
        best = int(whole.argmax())
        chances = _softmax(whole)
        for share, own in self._parts(reading, embedder, best):
            chances += share * _softmax((1 - _CONTEXT) * own + _CONTEXT * whole)
        rows = [best, *np.argsort(-chances, kind="stable")[:count]]
        return {self.slugs[row]: float(chances[row]) for row in rows}

    def _parts(
        self, reading: Request, embedder: Embedder | None, best: int
    ) -> Iterator[tuple[float, Scores]]:
        """A request may want a tool for each clause, and one for what its best match leaves out."""
        clauses = self._lexicon.clauses(reading.text)[:_MAX_CLAUSES]
        for clause in clauses if len(clauses) > 1 else ():
            yield _CLAUSE_SHARE, self._scores(self._lexicon.read(clause), embedder)
        rest = reading.apart_from(self._lexicon.topical(self._names[best]))
        if rest.words:
            yield _REST_SHARE, self._scores(rest, None)

    def _scores(self, reading: Request, embedder: Embedder | None) -> Scores:
        signals = self.signals(reading, embedder)
        weighted = [WEIGHTS[name][bool(embedder)] * signal for name, signal in signals.items()]
        return np.asarray(np.sum(weighted, axis=0), dtype=np.float32)

    def signals(self, reading: Request, embedder: Embedder | None) -> dict[str, Scores]:
        signals = self._lexical.signals(reading) | self._priors
        if embedder:
            request = embedder.embed([reading.text])[0]
            # For one vector, `@` would wake a pool of threads that costs more than it saves.
            similarity = np.einsum("ij,j->i", self._tool_vectors(embedder), request)
            signals["meaning"] = _SIMILARITY_SCALE * similarity
        return signals

    def _tool_vectors(self, embedder: Embedder) -> Vectors:
        """The mean of a long view of each tool and a short one, which caveats do not dilute."""
        with self._embedding:
            if embedder not in self._vectors:
                documents = documents_of(cast(Graph, self._graph()))
                long = [f"{each.name}. {each.title}. {each.description}" for each in documents]
                short = [each.summary or each.name for each in documents]
                vectors = embedder.embed_cached(long + short)
                self._vectors[embedder] = (vectors[: len(long)] + vectors[len(long) :]) / 2
        return self._vectors[embedder]


ranker_of = per_graph(Ranker)


def _softmax(scores: Scores) -> Scores:
    odds = np.exp(scores - scores.max())
    return np.asarray(odds / odds.sum(), dtype=np.float32)
