"""How likely each tool is to be the one that a request is after."""

from collections import Counter
from math import log1p

import numpy as np

from tooldeps.graph.model import Graph
from tooldeps.query.documents import documents_of
from tooldeps.query.embedding import Embedder, Vectors
from tooldeps.query.lexical import LexicalIndex, Scores
from tooldeps.query.lexicon import Reading
from tooldeps.query.memo import per_graph

# Each signal's weight without and with the sentence model, as eval/fit_search.py prints them.
WEIGHTS = {
    "words": (1.53, 0.38),  # the request's own words, in the name, summary and description
    "things": (2.94, 2.48),  # a catalog's words for the things that the request mentions
    "order": (1.18, 1.11),  # a catalog's words for the request's first verb
    "inputs": (3.48, 2.64),  # the request's own words, in the inputs
    "outputs": (0.84, 0.81),  # and in the output fields
    "name_meant": (0.89, 0.47),  # the share of the name's nouns that the request accounts for
    "name_unmeant": (-0.75, -0.87),  # how many it does not: the general tool beats the special one
    "first_verb": (0.43, 0.11),  # the name's verb stands for the request's first
    "any_verb": (1.51, 1.46),  # or for any of them
    "effect": (0.36, 0.44),  # the tool has the effect of one of them
    "reads_as_asked": (3.19, 3.18),  # a question, and a tool that reads
    "only_reads": (-2.03, -1.84),  # an order to change something, and a tool that reads
    "deprecated": (-1.06, -0.78),
    "promoted": (0.30, 0.49),  # the catalog's tags put it forward, or in the background
    "breadth": (0.59, 0.60),  # how many inputs it takes
    "central": (-0.02, -0.02),  # how many tools deal with the same entity
    "depth": (-0.18, -0.08),  # how many looked-up values it requires
    "meaning": (0.00, 1.31),  # the sentence model's similarity
}
_PROMOTING_TAGS = frozenset({"important", "featured", "popular"})
_DEMOTING_TAGS = frozenset({"mcpignore", "internal", "hidden", "legacy"})
_SIMILARITY_SCALE = 10  # brings it to the range of the other signals


class Ranker:
    def __init__(self, graph: Graph) -> None:
        self.slugs = list(graph.nodes)
        self.rows = {slug: row for row, slug in enumerate(self.slugs)}
        self._documents = documents_of(graph)
        self._lexical = LexicalIndex(list(graph.nodes.values()), self._documents)
        self._priors = _priors(graph)
        self._vectors: dict[Embedder, Vectors] = {}

    def chances(self, reading: Reading, embedder: Embedder | None) -> Scores:
        """A probability for each tool."""
        signals = self.signals(reading, embedder)
        total = sum(WEIGHTS[name][bool(embedder)] * signal for name, signal in signals.items())
        odds = np.exp(total - np.max(total))
        return np.asarray(odds / odds.sum(), dtype=np.float32)

    def signals(self, reading: Reading, embedder: Embedder | None) -> dict[str, Scores]:
        signals = self._lexical.signals(reading) | self._priors
        if embedder:
            request = embedder.embed([reading.text])[0]
            # For one vector, `@` would wake a pool of threads that costs more than it saves.
            similarity = np.einsum("ij,j->i", self._tool_vectors(embedder), request)
            signals["meaning"] = _SIMILARITY_SCALE * similarity
        return signals

    def _tool_vectors(self, embedder: Embedder) -> Vectors:
        """The mean of a long view of each tool and a short one, which caveats do not dilute."""
        if embedder not in self._vectors:
            long = [f"{each.name}. {each.title}. {each.description}" for each in self._documents]
            short = [each.summary or each.name for each in self._documents]
            vectors = embedder.embed_cached(long + short)
            self._vectors[embedder] = (vectors[: len(long)] + vectors[len(long) :]) / 2
        return self._vectors[embedder]


ranker_of = per_graph(Ranker)


def _priors(graph: Graph) -> dict[str, Scores]:
    """What speaks for a tool before any request is read."""
    consumers = Counter(link.producer for link in graph.links)
    rows = []
    for slug, node in graph.nodes.items():
        tags = {tag.lower() for tag in node.tags}
        required = [each for each in graph.preconditions[slug].required if each.candidates]
        producers = [slug, *(each.candidates[0] for each in required)]
        rows.append(
            {
                "deprecated": node.deprecated,
                "promoted": bool(tags & _PROMOTING_TAGS) - bool(tags & _DEMOTING_TAGS),
                "breadth": log1p(len(node.inputs)),
                "central": log1p(max(consumers[producer] for producer in producers)),
                "depth": len(required),
            }
        )
    return {name: np.array([row[name] for row in rows], dtype=np.float32) for name in rows[0]}
