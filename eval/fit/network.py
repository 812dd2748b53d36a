"""Trains the network of `model.py`, and rounds its weights to whole numbers."""

from itertools import pairwise

import jax
import jax.numpy as jnp
import numpy as np
import optax

from tooldeps.inference.entity.model import CEILING, ONE, WEIGHT_ONE

WIDTHS = (96, 32, 1)
# Signals overlap, and a new catalog lacks some. Hiding a share of them teaches that.
DROPOUT = (0.1, 0.1, 0)
EPOCHS, BATCH, RATE, DECAY = 5, 1024, 3e-3, 0.3
WRONG_WAY = 0.04  # the cost of a score that moves against a signal's direction
RANKING = 2  # the cost of the wrong order among one input's candidates
LEAST_SPREAD = 0.15 * ONE  # so that a rare signal is not blown up

Layers = list[tuple[np.ndarray, np.ndarray]]  # weights and biases


def forward(layers, rows, key):
    keys = jax.random.split(key, len(layers))
    for place, ((weights, bias), share) in enumerate(zip(layers, DROPOUT, strict=True)):
        rows = rows.clip(0, CEILING) if place else rows
        if share:
            rows *= jax.random.bernoulli(keys[place], 1 - share, rows.shape) / (1 - share)
        rows = rows @ weights + bias
    return rows[:, 0]


def ranking_error(odds, credit, worth, owner):
    """A softmax over each input's candidates and "none", whose log odds are 0."""

    def totals(values):
        return jax.ops.segment_sum(values, owner, BATCH, indices_are_sorted=True)

    chances = jnp.exp(odds.clip(-20, 20))
    right = jnp.where(totals(credit) > 0, totals(chances * credit), 1)
    worths = jax.ops.segment_max(worth, owner, BATCH).clip(0)
    return worths @ jnp.log((1 + totals(chances)) / right) / BATCH


def batches(owner: np.ndarray, worth: np.ndarray, random: np.random.Generator):
    """The rows of each step, and what each row counts for there.

    An input's candidates stay together. It is drawn as often as it is worth, which makes steadier
    steps than weighing it would.
    """
    starts = np.flatnonzero(np.diff(owner, prepend=-1))
    inputs = np.split(np.arange(len(owner)), starts[1:])
    shares = np.maximum.reduceat(worth, starts)
    shares /= shares.mean()
    draws = np.floor(EPOCHS * shares + random.random(len(inputs))).astype(int)
    order = random.permutation(np.arange(len(inputs)).repeat(draws))
    rows = np.concatenate([inputs[n] for n in order])
    steps = rows[: len(rows) // BATCH * BATCH].reshape(-1, BATCH)
    return steps, worth / shares.repeat([*map(len, inputs)])


def train(levels, usual, credit, worth, owner, directions) -> Layers:
    """The layers that take `levels`, less their `usual` ones, over `ONE`."""
    random = np.random.default_rng(0)
    spread = levels.std(axis=0, dtype=float) + LEAST_SPREAD
    layers = [
        (random.uniform(-1, 1, (size, width)) / size**0.5, np.zeros(width))
        for size, width in pairwise((levels.shape[1], *WIDTHS))
    ]
    steps, worth = batches(owner, worth, random)
    optimiser = optax.adamw(optax.cosine_onecycle_schedule(len(steps), RATE), weight_decay=DECAY)

    def loss(layers, rows, credit, worth, owner, number):
        def scores(rows):
            return forward(layers, rows, jax.random.key(number))

        odds, pull_back = jax.vjp(scores, (rows - usual) / spread)
        (slopes,) = pull_back(np.ones(BATCH, np.float32))
        error = (optax.sigmoid_binary_cross_entropy(odds, credit) * worth).mean()
        error += RANKING * ranking_error(odds, credit, worth, owner)
        return error + WRONG_WAY * (-slopes * directions).clip(0).sum(axis=1).mean()

    @jax.jit
    def step(layers, state, *batch):
        updates, state = optimiser.update(jax.grad(loss)(layers, *batch), state, layers)
        return optax.apply_updates(layers, updates), state

    state = optimiser.init(layers)
    for number, rows in enumerate(steps):
        places = np.cumsum(np.diff(owner[rows], prepend=owner[rows[0]]) != 0)
        layers, state = step(layers, state, levels[rows], credit[rows], worth[rows], places, number)
    (first, bias), *others = ((np.asarray(w, float), np.asarray(b, float)) for w, b in layers)
    return [(first * ONE / spread[:, None], bias), *others]


def rounded(layers: Layers, names: list[str], usual: np.ndarray) -> dict:
    """The network as `model.json` has it. `usual` holds each signal's mean level."""

    def whole(numbers):
        return np.round(numbers * WEIGHT_ONE).astype(int)

    (first, bias), *others = layers
    table = np.column_stack([usual.round().astype(int), whole(first)])
    return {
        "signals": dict(zip(names, table.tolist(), strict=True)),
        "bias": (whole(ONE * bias) - (usual @ whole(first)).round().astype(int)).tolist(),
        "layers": [np.vstack([whole(ONE * b), whole(w)]).tolist() for w, b in others],
    }
