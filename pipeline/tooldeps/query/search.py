"""From a request in everyday words to the tools for it, with their prerequisites."""

from collections.abc import Iterable

import numpy as np

from tooldeps.errors import TooldepsError
from tooldeps.graph.model import Graph
from tooldeps.query.demands import as_names
from tooldeps.query.embedding import choose_embedder
from tooldeps.query.lexicon import lexicon
from tooldeps.query.naming import named_tools
from tooldeps.query.packing import Packer
from tooldeps.query.ranking import ranker_of
from tooldeps.query.selection import Basket, Selection

_MAX_REQUEST_LENGTH = 2000
_SPARE_CANDIDATES = 10


def search(
    graph: Graph,
    request: str,
    k: int = 10,
    *,
    max_tokens: int | None = None,
    have: Iterable[str] = (),
    model: bool | None = None,
) -> Selection:
    """Return at most `k` tools for a request: the best match first, prerequisites included.

    `max_tokens` also bounds the size of their schemas, and `have` names values that need no
    lookup. `model` insists on the sentence model or does without; by default it is used if the
    `embed` extra is installed. The first search on a graph builds its index.
    """
    basket = Basket(graph, k, max_tokens)
    if not request.strip():
        raise TooldepsError("The request is empty. Say what you want done.")
    if not graph.nodes:
        return basket.selection(["The graph has no tools."])
    warnings = []
    if len(request) > _MAX_REQUEST_LENGTH:
        warnings.append(f"Only the first {_MAX_REQUEST_LENGTH:,} characters were searched for.")
    if not graph.tools:
        warnings.append("Only names were searched: run `tooldeps build` to make tools.json.")
    reading = lexicon().read(request[:_MAX_REQUEST_LENGTH])
    ranker = ranker_of(graph)
    scores = ranker.chances(reading, choose_embedder(model))
    rows = np.argsort(-scores, kind="stable")[: k + _SPARE_CANDIDATES]
    chances = {ranker.slugs[row]: float(scores[row]) for row in rows}
    packer = Packer(graph, basket, as_names(have), reading.meant)
    packer.lead_with(named_tools(graph, reading.text) or list(chances)[:1], chances)
    packer.fill(chances)
    return basket.selection(warnings)
