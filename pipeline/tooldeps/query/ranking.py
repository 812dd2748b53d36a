"""How likely each tool is to be the one that a request is after."""

from collections.abc import Mapping

import numpy as np

from tooldeps.graph.model import Graph
from tooldeps.query.documents import documents_of
from tooldeps.query.embedding import Embedder, Vectors
from tooldeps.query.lexical import LexicalIndex, Scores
from tooldeps.query.lexicon import lexicon
from tooldeps.query.memo import per_graph

WEIGHTS = {"name": 3.0, "name_thing": 2.0, "description": 3.0, "description_thing": 2.0,
           "covered": 1.5, "lead_verb": 1.0, "asks_read": 2.0, "deprecated": -2.0}  # fmt: skip
MODEL_WEIGHTS = {**WEIGHTS, "meaning": 12.0}


class Ranker:
    def __init__(self, graph: Graph) -> None:
        self.slugs = list(graph.nodes)
        self._documents = documents_of(graph)
        self._lexical = LexicalIndex(list(graph.nodes.values()), self._documents)
        self._priors = _priors(graph)
        self._vectors: dict[Embedder, Vectors] = {}

    def signals(self, request: str, embedder: Embedder | None) -> dict[str, Scores]:
        signals = {**self._lexical.signals(lexicon().read(request)), **self._priors}
        if embedder:
            if embedder not in self._vectors:
                self._vectors[embedder] = embedder.embed_cached(
                    [d.passage for d in self._documents]
                )
            signals["meaning"] = self._vectors[embedder] @ embedder.embed([request])[0]
        return signals

    def chances(self, request: str, embedder: Embedder | None) -> Scores:
        signals = self.signals(request, embedder)
        weights = MODEL_WEIGHTS if embedder else WEIGHTS
        total = np.sum([weight * signals[name] for name, weight in weights.items()], axis=0)
        odds: Scores = np.exp(total - total.max())
        return odds / odds.sum()


ranker_of = per_graph(Ranker)


def _priors(graph: Graph) -> Mapping[str, Scores]:
    nodes = graph.nodes.values()
    return {"deprecated": np.array([node.deprecated for node in nodes], dtype=np.float32)}
