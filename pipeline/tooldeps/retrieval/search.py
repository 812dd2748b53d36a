"""From a request in everyday words to the tools for it, with their prerequisites."""

import re
from collections.abc import Iterable

from tooldeps.chains.demands import as_names
from tooldeps.errors import TooldepsError
from tooldeps.graph.model import Graph
from tooldeps.language.words import split_words
from tooldeps.retrieval.budget import Packer
from tooldeps.retrieval.embedding import choose_embedder
from tooldeps.retrieval.index import index_of
from tooldeps.retrieval.ranking import ranker_of
from tooldeps.retrieval.selection import Basket, Selection

_MAX_REQUEST_LENGTH = 2000
_NAME_LIKE = re.compile(r"(?:[A-Z]+ /)?[^\s`'\",;()]+")
_SPARE_CANDIDATES = 10
_MOST_CANDIDATES = 1000  # packing is quadratic, and no model reads more tools than this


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
    index = index_of(graph)
    basket.tokens_of = index.tokens.__getitem__  # which spares reading the tools
    if not index.described:
        warnings.append("Only names were searched: run `tooldeps build` to make tools.json.")
    text = request[:_MAX_REQUEST_LENGTH]
    ranker = ranker_of(graph)
    reading = ranker.read(text)
    count = min(k + _SPARE_CANDIDATES, _MOST_CANDIDATES)
    chances = ranker.rank(reading, choose_embedder(model), count)
    leading = _named_tools(graph, text) or list(chances)[:1]
    if not leading:
        warnings.append("No tool shares a word with the request. Try other words.")
    packer = Packer(graph, basket, chances, have=as_names(have), request=reading)
    packer.lead_with(leading)
    packer.fill()
    return basket.selection(warnings)


def _named_tools(graph: Graph, request: str) -> list[str]:
    """The tools named by the whole request, or else by identifiers within it."""
    if whole := graph.names.candidates(request.strip(), typed=True):
        return whole
    tokens = (token.rstrip(".:?!") for token in _NAME_LIKE.findall(request))
    # A lone word such as "search" is ordinary language, even where a tool has that name.
    names = (token for token in tokens if len(split_words(token)) > 1)
    return list({slug: None for name in names for slug in graph.names.candidates(name, typed=True)})
