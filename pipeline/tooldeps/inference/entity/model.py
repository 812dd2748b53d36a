"""The fitted model: a small neural network over whole numbers. `make fit` writes `model.json`.

Floats hold the numbers, since numpy multiplies those fastest. Every sum stays a whole number under
2**24, where floats are exact, so a score is the same on any machine.
"""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tooldeps.inference.entity.overlap import Columns, Ints
from tooldeps.inference.entity.word_weights import WordWeights

Floats = NDArray[np.float32]

ONE, WEIGHT_ONE = 64, 256  # what stands for 1 in an activation, and in a weight
CEILING = 8  # of an activation
SCALE = 100  # what stands for 1 in a score, which is in log odds
# A signal enters as its logarithm: a first shared word says more than a tenth.
LEVELS = np.round(ONE * np.log1p(np.arange(32))).astype(np.float32)


def levels(signals: Sequence[Ints]) -> Floats:
    return LEVELS.take(np.array(signals), mode="clip").T


class Model:
    def __init__(self, document: Mapping[str, Any]) -> None:
        """Each signal has its usual level and its weights. Each layer has biases, then weights."""
        self.words = WordWeights(document["words"])
        self._rows = {name: row for row, name in enumerate(document["signals"])}
        table = np.array([*document["signals"].values()], np.float32)
        self._usual, self._first = table[:, 0], table[:, 1:]
        self._bias = np.array(document["bias"], np.float32)
        self._layers = [np.array(layer, np.float32) for layer in document["layers"]]

    def sums(self, signals: Columns) -> Floats:
        """What some of the signals add to the first layer, so that shared ones are summed once."""
        return levels([*signals.values()]) @ self._first[[self._rows[name] for name in signals]]

    def scores(self, sums: Floats) -> Ints:
        sums = sums + self._bias
        for layer in self._layers:
            sums = np.floor(sums / WEIGHT_ONE).clip(0, CEILING * ONE) @ layer[1:] + layer[0]
        return sums[:, 0].astype(np.int64) * SCALE // (ONE * WEIGHT_ONE)

    def shares(self, signals: Mapping[str, float]) -> dict[str, float]:
        """How far each signal moved a score from that at its usual level, the furthest first."""
        own = levels([np.array([int(signals[name])]) for name in self._rows])
        varied = np.where(np.eye(len(self._rows), dtype=bool), self._usual, own)
        moved = self.scores(own @ self._first) - self.scores(varied @ self._first)
        ranked = sorted(zip(self._rows, moved.tolist(), strict=True), key=lambda e: -abs(e[1]))
        return {name: share / SCALE for name, share in ranked}


@cache
def fitted_model() -> Model:
    return Model(json.loads(files(__package__).joinpath("model.json").read_bytes()))
