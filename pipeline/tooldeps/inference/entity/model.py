"""The fitted model: boosted decision trees over whole numbers. `make fit` writes `model.json`.

A candidate's score is the sum of one leaf from each tree, in hundredths of log odds.
"""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from tooldeps.inference.entity.overlap import Ints
from tooldeps.inference.entity.traits import Words

MOST = 31  # the greatest value of a signal
LEAVES = 16  # of one tree, so that a set of leaves fits in 16 bits
SCALE = 100

WordWeights = Mapping[str, Mapping[str, int]]  # by table, then by word; "" stands for any other


def word_signals(owners: Sequence[Words], weights: WordWeights) -> dict[str, Ints]:
    """The mean, the least and the greatest weight of each owner's words."""
    signals = {}
    for name in owners[0]:
        table, usual = weights[name], weights[name][""]
        found = [
            [table[word] for word in each[name] if word in table] or [usual] for each in owners
        ]
        signals[f"mean_{name}"] = np.array([2 * sum(each) // len(each) for each in found])
        signals[f"least_{name}"] = np.array(list(map(min, found)))
        signals[f"greatest_{name}"] = np.array(list(map(max, found)))
    return signals


class Model:
    """A tree is a leaf's value, or `[signal, threshold, mean, tree if at most, tree if more]`.

    To score many candidates at once, each value of each signal gives the leaves of each tree that
    it leaves possible. The first leaf that all of a candidate's signals leave is the one that it
    reaches (the QuickScorer method of Lucchese et al., 2015).
    """

    def __init__(self, document: Mapping[str, Any]) -> None:
        self.words: WordWeights = document["words"]
        self._trees: list[Any] = document["trees"]
        self._possible: dict[str, Ints] = {}
        self._values = np.zeros((len(self._trees), LEAVES), np.int16)
        for number, tree in enumerate(self._trees):
            self._index(tree, number, 0)
        for table in self._possible.values():
            np.bitwise_and.accumulate(table, out=table)

    def _index(self, tree: Any, number: int, first: int) -> int:
        """Number a tree's leaves from `first`, and return the next free number."""
        if isinstance(tree, int):
            self._values[number, first] = tree
            return first + 1
        signal, threshold, _, low, high = tree
        middle = self._index(low, number, first)
        if signal not in self._possible:
            self._possible[signal] = np.full((MOST + 1, len(self._trees)), 0xFFFF, np.uint16)
        self._possible[signal][threshold + 1, number] &= 0xFFFF ^ ((1 << middle) - (1 << first))
        return self._index(high, number, middle)

    def possible(self, signals: Mapping[str, Ints]) -> Ints:
        """For each row and tree, the leaves that these signals leave possible."""
        size = len(next(iter(signals.values())))
        leaves = np.full((size, len(self._trees)), 0xFFFF, np.uint16)
        for name in signals.keys() & self._possible.keys():
            table, values = self._possible[name], signals[name]
            rows = np.flatnonzero(values)  # a signal of 0 rules out no leaf
            if 3 * len(rows) < size:
                leaves[rows] &= table.take(values[rows], axis=0, mode="clip")
            else:
                leaves &= table.take(values, axis=0, mode="clip")
        return leaves

    def scores(self, possible: Ints) -> Ints:
        reached = np.bitwise_count(~possible & (possible - 1))
        places = reached + np.arange(0, self._values.size, LEAVES, dtype=np.uint16)
        total: Ints = self._values.ravel().take(places).sum(axis=1, dtype=np.int64)
        return total

    def shares(self, signals: Mapping[str, float]) -> dict[str, float]:
        """How far each signal moved one candidate's score, in log odds, the furthest first."""
        moved: Counter[str] = Counter()
        for tree in self._trees:
            node = tree
            while not isinstance(node, int):
                signal, threshold, mean, low, high = node
                node = high if signals.get(signal, 0) > threshold else low
                moved[signal] += (node if isinstance(node, int) else node[2]) - mean
        ranked = sorted(moved.items(), key=lambda each: -abs(each[1]))
        return {name: share / SCALE for name, share in ranked}


@cache
def fitted_model() -> Model:
    return Model(json.loads(files(__package__).joinpath("model.json").read_bytes()))
