"""From a request in everyday words to the tools for it, with their prerequisites."""

from collections.abc import Iterable

import numpy as np

from tooldeps.errors import TooldepsError
from tooldeps.graph.model import Graph
from tooldeps.query.chain import cheapest_chain
from tooldeps.query.demands import as_names
from tooldeps.query.embedding import choose_embedder
from tooldeps.query.expand import add_nearest, note_needs
from tooldeps.query.naming import named_tools
from tooldeps.query.ranking import ranker_of
from tooldeps.query.selection import Basket, Selection


def search(
    graph: Graph,
    request: str,
    k: int = 10,
    *,
    max_tokens: int | None = None,
    have: Iterable[str] = (),
    model: bool | None = None,
) -> Selection:
    """Return at most `k` tools for a request, each match followed by its prerequisites."""
    basket = Basket(graph, k, max_tokens)
    if not request.strip():
        raise TooldepsError("The request is empty. Say what you want done.")
    if not graph.nodes:
        return basket.selection()
    ranker = ranker_of(graph)
    chances = ranker.chances(request, choose_embedder(model))
    ranked = [ranker.slugs[row] for row in np.argsort(-chances, kind="stable")[: 2 * k]]
    for slug in named_tools(graph, request) + ranked:
        calls, _ = cheapest_chain(graph, slug, as_names(have), present=basket.slugs)
        is_first = not basket.slugs
        if basket.add([slug] if is_first else [call.tool for call in reversed(calls)]):
            basket.matches.add(slug)
            note_needs(basket, calls)
            add_nearest(basket, calls)
    return basket.selection()
