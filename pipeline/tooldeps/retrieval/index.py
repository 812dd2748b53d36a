"""All that a search needs of a graph's tools. For a graph that was loaded, the cache keeps it."""

from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from math import log1p

from tooldeps.graph.memo import per_graph
from tooldeps.graph.model import Graph
from tooldeps.retrieval.bm25 import ToolWords, tool_words
from tooldeps.retrieval.request import Lexicon, lexicon
from tooldeps.retrieval.selection import tokens_of
from tooldeps.retrieval.texts import documents_of
from tooldeps.retrieval.vendors import Vendor, vendor_files, vendors_in
from tooldeps.storage.derived import DerivedCache

_PROMOTING_TAGS = frozenset({"featured", "popular"})
_DEMOTING_TAGS = frozenset({"internal", "hidden", "legacy"})
_LIBRARIES = ("bm25s", "pystemmer")


@dataclass(frozen=True, slots=True)
class SearchIndex:
    """Its lists are in the order of the graph's nodes."""

    described: bool  # whether there was a `tools.json`
    lexicon: Lexicon  # with the vendors' words
    names: list[str]
    words: ToolWords
    priors: dict[str, list[float]]
    tokens: dict[str, int]


_store = DerivedCache("search", SearchIndex)


@per_graph
def index_of(graph: Graph) -> SearchIndex:
    if (key := _key(graph)) and (kept := _store.get(key)):
        return kept
    index = _indexed(graph)
    # Only now is it certain which `tools.json` was read. Without one, indexing is quick.
    if index.described and (key := _key(graph)):
        _store.set(key, index)
    return index


def _key(graph: Graph) -> str | None:
    with suppress(OSError, PackageNotFoundError):
        if files := graph.digest_of_files():
            told = [files, *map(version, _LIBRARIES), *(p.read_bytes() for p in vendor_files())]
            return _store.key(repr(told).encode())
    return None


def _indexed(graph: Graph) -> SearchIndex:
    documents, vendors = documents_of(graph), list(vendors_in(graph))
    known = lexicon(*(line for vendor, _ in vendors for line in vendor.things.items()))
    return SearchIndex(
        described=bool(graph.tools),
        lexicon=known,
        names=[each.name for each in documents],
        words=tool_words(documents, known),
        priors=_priors(graph, vendors),
        tokens={slug: tokens_of(graph, slug) for slug in graph.nodes},
    )


def _priors(graph: Graph, vendors: list[tuple[Vendor, set[str]]]) -> dict[str, list[float]]:
    """What speaks for a tool before any request is read."""
    rows = []
    for slug, node in graph.nodes.items():
        tags = {tag.lower() for tag in node.tags}
        own = [vendor for vendor, slugs in vendors if slug in slugs]
        promoting = _PROMOTING_TAGS.union(tag.lower() for each in own for tag in each.promoted)
        demoting = _DEMOTING_TAGS.union(tag.lower() for each in own for tag in each.demoted)
        required = [each for each in graph.preconditions[slug].required if each.candidates]
        rows.append(
            {
                "deprecated": node.deprecated,
                "promoted": bool(tags & promoting) - bool(tags & demoting),
                "breadth": log1p(len(node.inputs)),
                "depth": len(required),
            }
        )
    return {name: [float(row[name]) for row in rows] for name in rows[0]}
