import json
from importlib.resources import files

import numpy as np
import pytest

from tooldeps.builder.assemble import build_graph
from tooldeps.inference.entity.model import CEILING, LEVELS, ONE, SCALE, WEIGHT_ONE, fitted_model
from tooldeps.inference.entity.word_weights import WordWeights
from tooldeps.sources import load_catalog

DOCUMENT = json.loads(files("tooldeps.inference.entity").joinpath("model.json").read_bytes())
FIRST = np.array([row[1:] for row in DOCUMENT["signals"].values()])


def random_signals(seed, size=200):
    random = np.random.default_rng(seed)
    return {
        name: random.integers(-2, 40, size) * (random.random(size) < 0.3)
        for name in DOCUMENT["signals"]
    }


def test_no_sum_can_leave_the_whole_numbers_that_a_float_holds():
    assert (LEVELS.max() * abs(FIRST).sum(axis=0) + np.abs(DOCUMENT["bias"])).max() < 2**24
    for bias, *weights in DOCUMENT["layers"]:
        assert (CEILING * ONE * np.abs(weights).sum(axis=0) + np.abs(bias)).max() < 2**24


@pytest.mark.parametrize("seed", range(3))
def test_scores_are_those_of_integer_arithmetic(seed):
    signals, model = random_signals(seed), fitted_model()
    values = np.column_stack([*signals.values()]).clip(0, len(LEVELS) - 1)
    sums = LEVELS.astype(int)[values] @ FIRST + DOCUMENT["bias"]
    for bias, *weights in DOCUMENT["layers"]:
        sums = (sums // WEIGHT_ONE).clip(0, CEILING * ONE) @ np.array(weights) + bias
    exact = sums[:, 0] * SCALE // (ONE * WEIGHT_ONE)
    assert len(set(exact)) > 50
    assert model.scores(model.sums(signals)).tolist() == exact.tolist()
    halves = (dict([*signals.items()][start::2]) for start in (1, 0))
    assert model.scores(sum(map(model.sums, halves))).tolist() == exact.tolist()


def test_unknown_words_are_passed_over_and_alone_get_the_usual_weight():
    words = WordWeights(
        {"tool_word": {"": 4, "list": 9, "table": 2}, "word_pair": {"": 3, "column table": 11}}
    )
    tools = {"tool_word": [["list", "zork", "table"], ["zork"], []]}
    assert {name: column.tolist() for name, column in words.of(tools).items()} == {
        "mean_tool_word": [11, 8, 8],  # twice the mean
        "least_tool_word": [2, 4, 4],
        "greatest_tool_word": [9, 4, 4],
    }
    pairs = words.of_pairs(["column", "zork"], tools)(np.array([0, 0, 1]), np.array([0, 1, 0]))
    assert pairs["greatest_word_pair"].tolist() == [11, 3, 3]


def links_of(tools, **options):
    graph = build_graph(tools, **options)
    return graph.links, graph.self_lookups


def test_wording_only_the_survivors_loses_no_link(shared):
    """A build that asks a model words every candidate."""
    for source in sorted(shared.glob("catalogs/mcp/*.json")):
        tools = load_catalog([source]).tools
        assert links_of(tools) == links_of(tools, ask=lambda *_: ((), ()))
        assert links_of(tools)[0]
