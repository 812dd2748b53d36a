"""What each signal is worth: how far the loss on left-out catalogs rises when it is shuffled."""

from collections import defaultdict

import numpy as np

from tooldeps.inference.entity.model import SCALE, Model

# A signal stays if the loss rises by this many percent on all labels, or on one set of them.
ON_ALL, ON_ONE_SET = 0.1, 0.4

Part = tuple[str, Model, dict[str, np.ndarray], np.ndarray]  # a set of labels, signals and credits


def loss(model: Model, sums: np.ndarray, credits: np.ndarray) -> float:
    odds, (credit, worth) = model.scores(sums) / SCALE, credits.T
    return float(worth @ (np.logaddexp(0, odds) - credit * odds))


def print_weakest(parts: list[Part], most: int = 8) -> None:
    random, losses = np.random.default_rng(0), defaultdict(lambda: defaultdict(float))
    for source, model, signals, credits in parts:
        sums, order = model.sums(signals), random.permutation(len(credits))
        losses[""][source] += loss(model, sums, credits)
        for name, column in signals.items():
            moved = model.sums({name: column[order]}) - model.sums({name: column})
            losses[name][source] += loss(model, sums + moved, credits)
    plain = np.array([*losses.pop("").values()])
    shuffled = {name: np.array([*each.values()]) for name, each in losses.items()}
    rises = [
        (100 * each.sum() / plain.sum() - 100, 100 * (each / plain).max() - 100, name)
        for name, each in shuffled.items()
    ]
    rises.sort(key=lambda each: max(each[0] / ON_ALL, each[1] / ON_ONE_SET))
    print(f"Loss without the weakest of {len(rises)} signals, in percent more: on all; on one set")
    for on_all, on_one, name in rises[:most]:
        verdict = "" if on_all >= ON_ALL or on_one >= ON_ONE_SET else "  earns nothing"
        print(f"  {name:<32}{on_all:>8.2f}{on_one:>8.2f}{verdict}")
