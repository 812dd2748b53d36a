"""Finding each input's nearest producers, and counting the terms that they share.

Everything is whole numbers in arrays, so the result is the same on any machine.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from itertools import chain, count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tooldeps.inference.entity.facets import Facet, Kind

Ints = NDArray[Any]
Columns = dict[str, Ints]  # signals by name

# Inputs are taken in blocks that fit in the processor's cache.
_BLOCK, _CELLS = 400, 2**20  # inputs, and cells of their table with the producers
_MOST_POSTINGS = 100  # producers that one term is followed to, those with the most weight first


class Terms(NamedTuple):
    """A row for each term of each input, or of each producer, sorted by owner."""

    owner: Ints
    term: Ints
    mask: Ints  # a bit for each facet that holds the term
    weight: Ints  # how much it counts in the search
    bits: Mapping[str, int]


class Lexicon:
    """Numbers the terms of one toolkit."""

    def __init__(self) -> None:
        self._numbers: defaultdict[Hashable, int] = defaultdict(count().__next__)

    def table(self, facets: Mapping[str, Facet]) -> Terms:
        columns, weights, kinds = zip(*facets.values(), strict=True)
        groups = [*chain.from_iterable(columns)]
        numbers = np.fromiter(map(self._numbers.__getitem__, chain.from_iterable(groups)), np.int64)
        group = np.repeat(np.arange(len(groups)), np.fromiter(map(len, groups), np.int64))
        facet, owner = np.divmod(group, len(columns[0]))
        keys = owner << 32 | numbers * len(Kind) + np.array(kinds)[facet]
        order = np.argsort(keys)
        keys, facet = keys[order], facet[order]
        starts = np.flatnonzero(np.diff(keys, prepend=-1))
        weight = np.array(weights)[facet]
        return Terms(
            keys[starts] >> 32,
            keys[starts] & 0xFFFFFFFF,
            np.bitwise_or.reduceat(1 << facet, starts),
            np.maximum.reduceat(weight, starts) + np.minimum.reduceat(weight, starts).clip(max=0),
            {name: 1 << place for place, name in enumerate(facets)},
        )


class Shared(NamedTuple):
    """A row for each term that the two sides of a pair have in common."""

    pair: Ints
    input_mask: Ints
    producer_mask: Ints
    rarity: Ints


class ProducerIndex:
    def __init__(self, terms: Terms, priors: Ints) -> None:
        """`priors` is what speaks for each producer before any term does."""
        self.terms = terms
        self._priors = priors
        self._keys = terms.owner << 32 | terms.term
        # Coarse, so that adding a tool to a catalog seldom changes the links of the others.
        holders = np.bincount(terms.term)
        self._rarity = 1 + (4 * holders <= len(priors) + 8) + (16 * holders <= len(priors) + 32)
        rows = np.flatnonzero(terms.weight)
        strength = np.abs(terms.weight[rows]) * 1000 + priors[terms.owner[rows]]
        postings = rows[np.lexsort((terms.owner[rows], -strength, terms.term[rows]))]
        self._starts = np.searchsorted(terms.term[postings], np.arange(len(holders) + 1))
        self._holder = terms.owner[postings]
        self._gain = terms.weight[postings] * (1 + self._rarity[terms.term[postings]])

    def nearest(self, inputs: Terms, most: Ints) -> Iterator[tuple[Ints, Ints, Ints]]:
        """Blocks of pairs: the input, the producer and how near it is, the nearest first."""
        size = len(self._priors)
        widest = min(int(most.max()), size)
        rows = np.flatnonzero((inputs.term < len(self._rarity)) & (inputs.weight > 0))
        owners, counts = inputs.owner[rows], np.diff(self._starts).clip(max=_MOST_POSTINGS)
        # With its place in the catalog as the last digits, no two producers tie.
        start = np.arange(size) - self._priors * size
        for first in range(0, len(most), step := max(1, min(_BLOCK, _CELLS // size))):
            wanted = most[first : first + step]
            own = rows[slice(*np.searchsorted(owners, [first, first + step]))]
            lengths = counts[inputs.term[own]]
            hits = _ranges(self._starts[inputs.term[own]], lengths)
            gains = (inputs.weight[own] * size).repeat(lengths) * self._gain[hits]
            cells = ((inputs.owner[own] - first) * size).repeat(lengths) + self._holder[hits]
            near = np.tile(start, (len(wanted), 1))
            np.subtract.at(near.ravel(), cells, gains)
            near.partition(widest - 1)
            best = np.sort(near[:, :widest])
            owner, rank = np.nonzero(np.arange(widest) < wanted[:, None])
            nearness, producer = np.divmod(best[owner, rank], size)
            yield owner + first, producer, -nearness

    def shared(self, inputs: Terms, owner: Ints, producer: Ints) -> Shared:
        starts, ends = (np.searchsorted(inputs.owner, owner, side) for side in ("left", "right"))
        rows = _ranges(starts, ends - starts)
        pair = np.arange(len(owner)).repeat(ends - starts)
        keys = producer[pair] << 32 | inputs.term[rows]
        places = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        found = np.flatnonzero(self._keys[places] == keys)
        rows = rows[found]
        masks = inputs.mask[rows], self.terms.mask[places[found]]
        return Shared(pair[found], *masks, self._rarity[inputs.term[rows]])


def _ranges(starts: Ints, lengths: Ints) -> Ints:
    """`start, start + 1, ...` for each start, joined."""
    offsets: Ints = (starts - np.cumsum(lengths) + lengths).repeat(lengths)
    return offsets + np.arange(len(offsets))
