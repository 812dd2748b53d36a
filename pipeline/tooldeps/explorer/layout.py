"""Where everything sits on the map.

Closely linked tools form a rosette, with the producers in the middle and their consumers in rings
around them. A service is a disc of rosettes, and a toolkit is a block of discs. Nothing overlaps,
and the same graph always gives the same map.
"""

import cmath
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from random import Random

import networkx as nx

from tooldeps.explorer.packing import enclose, pack_circles, split_into_rows
from tooldeps.graph.model import Graph

SEED = 1

# Lengths are in radii of a tool that nothing depends on.
_TOOL_GAP = 1.0
_CORE_GAP = 2.3
_ROSETTE_GAP = 1.6
_SERVICE_MARGIN = 2.2
_SERVICE_GAP = 7.0
_TOOLKIT_GAP = 0.07  # a share of the size of the map
_NAMED_TOOLKITS = 20  # with more, the viewer has to zoom in to read them all
_FRAME_ASPECT = 1.35
_BLOCK_ASPECTS = (0.5, 2.0)
_MAX_CORE = 12
_MIN_RING = 4  # fewer consumers than this join the core, since a ring of them is mostly empty
# Below 1, so that producers which share their consumers stay in one rosette.
_COMMUNITY_RESOLUTION = 0.6


@dataclass(frozen=True, slots=True)
class Disc:
    centre: complex
    radius: float


@dataclass(frozen=True, slots=True)
class Layout:
    tools: Mapping[str, Disc]
    services: Mapping[tuple[str, str], Disc]  # by toolkit and service


@dataclass(frozen=True, slots=True)
class _Group:
    """Tools placed around the origin, within `radius` of it."""

    tools: dict[str, complex]
    radius: float


def lay_out(graph: Graph) -> Layout:
    planner = _Planner(graph)
    members: defaultdict[str, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for node in graph.nodes.values():
        members[node.toolkit][node.service].append(node.slug)
    blocks = [
        {(toolkit, service): planner.service(slugs) for service, slugs in services.items()}
        for toolkit, services in members.items()
    ]
    groups = {key: group for block in blocks for key, group in block.items()}
    services = planner.frame(blocks)
    tools = {
        slug: Disc(disc.centre + point, planner.radius(slug))
        for key, disc in services.items()
        for slug, point in groups[key].tools.items()
    }
    return Layout(tools, services)


class _Planner:
    def __init__(self, graph: Graph) -> None:
        pairs = {(link.producer, link.consumer) for link in graph.links}
        pairs |= {(ordering.before, ordering.after) for ordering in graph.orderings}
        self.producers: defaultdict[str, list[str]] = defaultdict(list)
        for producer, consumer in sorted(pairs):
            self.producers[consumer].append(producer)
        self.dependents = Counter(producer for producer, _ in pairs)

    def radius(self, slug: str) -> float:
        return 1 + 0.75 * math.log2(1 + self.dependents[slug] / 2)

    def service(self, slugs: Sequence[str]) -> _Group:
        rosettes = [self._rosette(family) for family in self._families(slugs)]
        radii = [rosette.radius for rosette in rosettes]
        centres = pack_circles(radii, _ROSETTE_GAP, Random(SEED), ties=self._ties(rosettes))
        middle, radius = enclose(centres, radii)
        tools = {
            slug: centre - middle + point
            for centre, rosette in zip(centres, rosettes, strict=True)
            for slug, point in rosette.tools.items()
        }
        return _Group(tools, radius + _SERVICE_MARGIN)

    def frame(
        self, blocks: Sequence[Mapping[tuple[str, str], _Group]]
    ) -> dict[tuple[str, str], Disc]:
        """Set the toolkits in centred rows, from the top down."""
        areas = [sum((g.radius + _SERVICE_GAP) ** 2 for g in block.values()) for block in blocks]
        # A larger map is seen from farther away, and a toolkit's name needs the same room.
        in_sight = sum(areas) * _NAMED_TOOLKITS / max(len(areas), _NAMED_TOOLKITS)
        gap = _TOOLKIT_GAP * math.sqrt(in_sight) + 2 * _SERVICE_GAP
        areas = [(2 * math.sqrt(area) + gap) ** 2 for area in areas]
        placed: dict[tuple[str, str], Disc] = {}
        top = 0.0
        for row in split_into_rows(areas, _FRAME_ASPECT):
            packed = [self._block(blocks[index], aspect) for index, aspect in row.items()]
            boxes = [_bounds(block.values()) for block in packed]
            left = -sum((high - low).real + gap for low, high in boxes) / 2
            for block, (low, high) in zip(packed, boxes, strict=True):
                shift = complex(left - low.real, top - high.imag)
                placed |= {key: Disc(d.centre + shift, d.radius) for key, d in block.items()}
                left += (high - low).real + gap
            top -= max((high - low).imag for low, high in boxes) + gap
        return placed

    def _block(
        self, services: Mapping[tuple[str, str], _Group], aspect: float
    ) -> dict[tuple[str, str], Disc]:
        groups = list(services.values())
        radii = [group.radius for group in groups]
        aspect = min(max(aspect, _BLOCK_ASPECTS[0]), _BLOCK_ASPECTS[1])
        ties = self._ties(groups)
        centres = pack_circles(radii, _SERVICE_GAP, Random(SEED), ties=ties, aspect=aspect)
        return dict(zip(services, map(Disc, centres, radii), strict=True))

    def _families(self, slugs: Sequence[str]) -> list[list[str]]:
        """Split a service into communities. Tools with no link inside it make one more."""
        # Numbers stand for the tools, because a set of strings has no repeatable order.
        number = {slug: index for index, slug in enumerate(slugs)}
        inner: nx.Graph[int] = nx.Graph()
        inner.add_edges_from(
            (number[producer], number[slug])
            for slug in slugs
            for producer in self.producers[slug]
            if producer in number
        )
        communities = nx.community.louvain_communities(
            inner, resolution=_COMMUNITY_RESOLUTION, seed=SEED
        )
        families = [[slugs[index] for index in sorted(each)] for each in communities]
        loose = [slug for slug in slugs if number[slug] not in inner]
        return [*families, loose] if loose else families

    def _rosette(self, family: Sequence[str]) -> _Group:
        members = set(family)
        feeds = Counter(p for slug in family for p in self.producers[slug] if p in members)
        if not feeds:
            return self._rings(sorted(family, key=self.radius, reverse=True), _Group({}, 0), 0)
        core = [slug for slug, _ in feeds.most_common(_MAX_CORE)]
        if len(family) - len(core) < _MIN_RING:
            core = list(family)
        radii = [self.radius(slug) for slug in core]
        centres = pack_circles(radii, _CORE_GAP, Random(SEED))
        middle, radius = enclose(centres, radii)
        placed = {slug: centre - middle for slug, centre in zip(core, centres, strict=True)}
        # Tools that share producers become neighbours.
        rest = sorted(members - set(core), key=lambda s: (-self.radius(s), self.producers[s], s))
        return self._rings(rest, _Group(placed, radius), _CORE_GAP)

    def _rings(self, slugs: Sequence[str], core: _Group, gap: float) -> _Group:
        """Add tools, sorted from large to small, in rings around a core."""
        tools, radius = dict(core.tools), core.radius
        done = 0
        while done < len(slugs):
            size = self.radius(slugs[done])
            spacing = size + _TOOL_GAP / 2
            if tools:
                distance = radius + max(gap, _TOOL_GAP) + size
                room = int(math.pi / math.asin(spacing / distance))
            else:
                room = len(slugs) if len(slugs) <= 5 else 1
                distance = spacing / math.sin(math.pi / room) if room > 1 else 0
            ring = slugs[done : done + room]
            for place, slug in enumerate(ring):
                tools[slug] = cmath.rect(distance, math.tau * (place / len(ring) + 0.3 + done / 7))
            radius, gap, done = distance + size, 0, done + room
        return _Group(tools, radius)

    def _ties(self, groups: Sequence[_Group]) -> list[Counter[int]]:
        """For each group, the number of links that it shares with each other one."""
        home = {slug: index for index, group in enumerate(groups) for slug in group.tools}
        ties: list[Counter[int]] = [Counter() for _ in groups]
        for slug, index in home.items():
            for other in (home.get(producer, index) for producer in self.producers[slug]):
                if other != index:
                    ties[index][other] += 1
                    ties[other][index] += 1
        return ties


def _bounds(discs: Iterable[Disc]) -> tuple[complex, complex]:
    """The lower left and upper right corners of the box around the discs."""
    corners = [disc.centre + side * disc.radius for disc in discs for side in (1 + 1j, -1 - 1j)]
    xs, ys = [corner.real for corner in corners], [corner.imag for corner in corners]
    return complex(min(xs), min(ys)), complex(max(xs), max(ys))
