"""Where everything sits on the map.

A service is a disc of tools, and a toolkit is a block of discs. Places follow from the tools alone
and never from the edges, so correcting an edge moves nothing. Edges decide only a dot's size.
"""

import cmath
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from random import Random

from tooldeps.catalog import Effect
from tooldeps.explorer.packing import pack_circles, split_into_rows, sunflower
from tooldeps.graph.model import Graph, Node
from tooldeps.graph.names import name_words
from tooldeps.language import lexicon
from tooldeps.support.grouping import grouped

SEED = 1

# Lengths are in layout units, which the page scales to fit.
_SMALLEST_DOT, _LARGEST_DOT = 1.15, 2.9
_HALF_GROWN = 8  # the dependents at which a dot is midway between the two
_SERVICE_MARGIN = 1.5
_SERVICE_GAP = 7.0
_TOOLKIT_GAP = 0.07  # a share of the size of the map
_NAMED_TOOLKITS = 20  # with more, the viewer has to zoom in to read them all
_FRAME_ASPECT = 1.35
_BLOCK_ASPECTS = (0.5, 2.0)
_NO_TOPIC = (
    lexicon.STOP_WORDS
    | lexicon.LIST_VERBS
    | lexicon.GET_VERBS
    | lexicon.CREATE_VERBS
    | lexicon.UPSERT_VERBS
    | lexicon.UPDATE_VERBS
    | lexicon.DELETE_VERBS
)

ServiceKey = tuple[str, str]  # a toolkit and one of its services


@dataclass(frozen=True, slots=True)
class Disc:
    centre: complex
    radius: float


@dataclass(frozen=True, slots=True)
class Layout:
    tools: Mapping[str, Disc]
    services: Mapping[ServiceKey, Disc]


def lay_out(graph: Graph) -> Layout:
    members = grouped(((node.toolkit, node.service), node) for node in graph.nodes.values())
    seats = {key: _seats(nodes) for key, nodes in members.items()}
    radii = {
        key: max(map(abs, points.values())) + _LARGEST_DOT + _SERVICE_MARGIN
        for key, points in seats.items()
    }
    toolkits = grouped((key[0], key) for key in radii)
    services = _frame([{key: radii[key] for key in keys} for keys in toolkits.values()])
    pairs = {(link.producer, link.consumer) for link in graph.links}
    pairs |= {(ordering.before, ordering.after) for ordering in graph.orderings}
    dependents = Counter(producer for producer, _ in pairs)
    tools = {
        slug: Disc(disc.centre + point, _dot_radius(dependents[slug]))
        for key, disc in services.items()
        for slug, point in seats[key].items()
    }
    return Layout(tools, services)


def _dot_radius(dependents: int) -> float:
    return _SMALLEST_DOT + (_LARGEST_DOT - _SMALLEST_DOT) * dependents / (dependents + _HALF_GROWN)


def _seats(nodes: Sequence[Node]) -> dict[str, complex]:
    """Likely producers sit in the middle, and tools on one topic in one direction from it."""
    words = {node.slug: set(name_words(node.slug)) - _NO_TOPIC for node in nodes}
    counts = Counter(word for each in words.values() for word in each)

    def topic(node: Node) -> list[tuple[int, str]]:
        return sorted((-counts[word], word) for word in words[node.slug])

    points = sunflower(len(nodes), 2 * _LARGEST_DOT)
    inner = [node for node in nodes if _likely_produces(node)]
    outer = [node for node in nodes if not _likely_produces(node)]
    return {
        node.slug: point
        for ring, places in ((inner, points[: len(inner)]), (outer, points[len(inner) :]))
        for node, point in zip(
            sorted(ring, key=topic), sorted(places, key=cmath.phase), strict=True
        )
    }


def _likely_produces(node: Node) -> bool:
    lists = not lexicon.LIST_VERBS.isdisjoint(name_words(node.slug))
    return node.effect is Effect.CREATE or (node.read_only and (lists or not node.required))


def _frame(blocks: Sequence[Mapping[ServiceKey, float]]) -> dict[ServiceKey, Disc]:
    """Set the toolkits, each given by the radii of its services, in centred rows."""
    areas = [sum((radius + _SERVICE_GAP) ** 2 for radius in block.values()) for block in blocks]
    # A larger map is seen from farther away, and a toolkit's name needs the same room.
    in_sight = sum(areas) * _NAMED_TOOLKITS / max(len(areas), _NAMED_TOOLKITS)
    gap = _TOOLKIT_GAP * math.sqrt(in_sight) + 2 * _SERVICE_GAP
    areas = [(2 * math.sqrt(area) + gap) ** 2 for area in areas]
    placed: dict[ServiceKey, Disc] = {}
    top = 0.0
    for row in split_into_rows(areas, _FRAME_ASPECT):
        packed = [_block(blocks[index], aspect) for index, aspect in row.items()]
        boxes = [_bounds(block.values()) for block in packed]
        left = -sum((high - low).real + gap for low, high in boxes) / 2
        for block, (low, high) in zip(packed, boxes, strict=True):
            shift = complex(left - low.real, top - high.imag)
            placed |= {key: Disc(d.centre + shift, d.radius) for key, d in block.items()}
            left += (high - low).real + gap
        top -= max((high - low).imag for low, high in boxes) + gap
    return placed


def _block(services: Mapping[ServiceKey, float], aspect: float) -> dict[ServiceKey, Disc]:
    radii = list(services.values())
    aspect = min(max(aspect, _BLOCK_ASPECTS[0]), _BLOCK_ASPECTS[1])
    centres = pack_circles(radii, _SERVICE_GAP, Random(SEED), aspect)
    return dict(zip(services, map(Disc, centres, radii), strict=True))


def _bounds(discs: Iterable[Disc]) -> tuple[complex, complex]:
    """The lower left and upper right corners of the box around the discs."""
    corners = [disc.centre + side * disc.radius for disc in discs for side in (1 + 1j, -1 - 1j)]
    xs, ys = [corner.real for corner in corners], [corner.imag for corner in corners]
    return complex(min(xs), min(ys)), complex(max(xs), max(ys))
