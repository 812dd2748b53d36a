"""Fit the model of inference, write `model.json`, and score servers left out of the fit."""

import argparse
import json
import zlib
from collections import Counter
from pathlib import Path
from unittest.mock import patch

import numpy as np
from ablation import Part, print_weakest
from examples import ROOT, Sample, collect, family
from network import Layers, rounded, train
from words import Shares, proper_names, without, word_shares, word_weights

from tooldeps.builder.assemble import build_graph
from tooldeps.evaluate.figures import Report
from tooldeps.evaluate.labels import Labels, ToolLabel
from tooldeps.evaluate.scoring import score
from tooldeps.inference.decide import MAX_PRODUCERS
from tooldeps.inference.entity.model import SCALE, Model, levels
from tooldeps.inference.entity.word_weights import WordWeights
from tooldeps.support.grouping import grouped

TARGET = ROOT / "pipeline/tooldeps/inference/entity/model.json"
# What one input of a set counts for. A connector names one valid producer, and not all of them.
WORTH = {"mcp-inputs": 1.5, "conversations": 5, "apis-dev": 0.6, "whole servers": 0.4}
WORTH |= {"composio-inputs": 2.5, "composio-dev": 2.5}
WORTH |= {"connectors": 0.3, "routes hidden": 0.3, "excerpts, routes hidden": 0.3, "excerpts": 0.1}
PARTLY_LABELLED = ("connectors", "conversations")
REPORTED = "mcp-inputs"  # the set that is built and scored with each catalog left out of the fit
SECOND_BEST = 0.75  # the credit for a valid producer that an expert would not call first
FOLDS = 5
# A few catalogs must not teach that a shared word, or a hint, speaks against a producer.
RISING = ("entity_in_", "hint_in_", "route_in", "least_", "greatest_", "mean_")
RISING += ("reads", "lists", "nearness", "input_in_fields", "input_in_compounds", "by_id")
FALLING = ("behind_", "foreign_", "further_", "rank", "qualifiers_missing", "other_area")
FALLING += ("input_in_required", "value_in_", "new", "doubted")


def direction(name: str) -> int:
    return -1 if name.startswith(FALLING) else int(any(each in name for each in RISING))


def fold_of(catalog: str, salt: str = "") -> int:
    return zlib.crc32((salt + family(catalog)).encode()) % FOLDS


def signals_of(sample: Sample, words: WordWeights) -> dict[str, np.ndarray]:
    owner, producer = sample.owner, sample.producer
    return (
        sample.signals
        | {name: column[owner] for name, column in words.of(sample.input_words).items()}
        | {name: column[producer] for name, column in words.of(sample.producer_words).items()}
        | words.of_pairs(sample.heads, sample.producer_words)(owner, producer)
    )


def credits(sample: Sample) -> np.ndarray:
    """Each candidate's label and worth. Forty tools with one `project_id` teach what a few do."""
    alike, pairs = Counter(name for _, name in sample.truth), list(sample.pairs())
    # Labels name tools, so the nearest of a tool's operations and of an input's values counts.
    order = np.lexsort((sample.signals["nearness"], sample.signals["by_id"]))
    nearest = {pairs[row]: row for row in order.tolist()}
    rows = []
    for row, (key, producer) in enumerate(pairs):
        label, worth = sample.truth[key], WORTH.get(sample.source, 1) / alike[key[1]] ** 0.5
        if producer in label.valid_producers:
            credit = 1 if producer in label.best else SECOND_BEST
            rows.append((credit, worth * (nearest[key, producer] == row)))
        else:
            # A connector's author named one lookup, and another of the same thing may do as well.
            may_do = sample.source == "connectors" and sample.signals["lists_it"][row]
            rows.append((0, worth * (0.2 if may_do else 1)))
    return np.array(rows, np.float32).reshape(-1, 2)


def fit(samples: list[Sample], shares: Shares) -> tuple[dict, Layers, list[str], np.ndarray]:
    # A sample's word weights come from other catalogs, as they will in use.
    catalogs = {each.catalog for each in samples}
    others = ({each for each in catalogs if fold_of(each, "words") != n} for n in range(FOLDS))
    words = [WordWeights(word_weights(shares, each)) for each in others]
    names = [*signals_of(samples[0], words[0])]
    signals = (signals_of(each, words[fold_of(each.catalog, "words")]) for each in samples)
    rows = np.vstack([levels([*each.values()]) for each in signals])
    credit, worth = np.vstack([*map(credits, samples)]).T
    owner = np.concatenate([number << 32 | each.owner for number, each in enumerate(samples)])
    rows, credit, worth, owner = (each[worth > 0] for each in (rows, credit, worth, owner))
    directions = np.array([*map(direction, names)])
    usual = rows.mean(axis=0, dtype=float)
    kept = without(proper_names(samples), word_weights(shares, catalogs))
    return kept, train(rows, usual, credit, worth, owner, directions), names, usual


def document_of(fitted: tuple, slope: float = 1, offset: float = 0) -> dict:
    words, (*layers, (weights, bias)), names, usual = fitted
    layers.append((slope * weights, slope * bias + offset))
    return {"words": words, **rounded(layers, names, usual)}


def calibration(samples: list[Sample], models: list[Model]) -> tuple[float, float]:
    """The slope and offset that make a score the log odds of a valid producer (Platt)."""
    rows = []
    for sample in (each for each in samples if each.source not in PARTLY_LABELLED):
        model = models[fold_of(sample.catalog)]
        scores = model.scores(model.sums(signals_of(sample, model.words))) / SCALE
        best = {pair: odds for odds, pair in sorted(zip(scores, sample.pairs(), strict=True))}
        ranked = grouped((key, (odds, producer)) for (key, producer), odds in best.items())
        rows += [
            (odds, 1, producer in sample.truth[key].valid_producers, WORTH.get(sample.source, 1))
            for key, found in ranked.items()
            for odds, producer in sorted(found)[-MAX_PRODUCERS:]
            if odds > -2.2
        ]
    table, fitted = np.array(rows), np.array([1.0, 0.0])
    inputs, right, worth = table[:, :2], table[:, 2], table[:, 3]
    for _ in range(10):
        chance = 1 / (1 + np.exp(-inputs @ fitted))
        curve = (inputs.T * worth * chance * (1 - chance)) @ inputs
        fitted += np.linalg.solve(curve, inputs.T @ (worth * (right - chance)))
    return tuple(fitted.round(2))


def report(samples: list[Sample], models: list[Model]) -> None:
    """Build each server with the model that did not see it."""
    cases = []
    for sample in (each for each in samples if each.source == REPORTED):
        model = models[fold_of(sample.catalog)]
        with patch("tooldeps.inference.entity.match.fitted_model", return_value=model):
            graph = build_graph(sample.tools)
        labels = (
            ToolLabel(tool=tool, inputs={name: label})
            for (tool, name), label in sample.truth.items()
        )
        cases += score(graph, Labels(sample.catalog, tuple(labels))).cases
    print("Each server left out of the fit   Inputs   Prec.  Recall      F1")
    for kind, part in Report("inputs", tuple(cases)).by_requirement().items():
        n = part.overall
        print(f"  {kind:<32}{n.wanted:>6}{n.precision:>8.1f}{n.recall:>8.1f}{n.f1:>8.1f}")


def left_out(samples: list[Sample], models: list[Model]) -> list[Part]:
    """Each set of labels in each fold, with the model that did not see it."""
    parts = []
    for (source, fold), own in grouped(
        ((s.source, fold_of(s.catalog)), s) for s in samples
    ).items():
        tables = [signals_of(each, models[fold].words) for each in own]
        signals = {name: np.concatenate([each[name] for each in tables]) for name in tables[0]}
        parts.append((source, models[fold], signals, np.vstack([*map(credits, own)])))
    return parts


def text_of(value: object) -> str:
    """JSON with a line for each table of words and each row of weights."""
    if isinstance(value, dict) and not isinstance(next(iter(value.values())), int):
        lines = (f"{json.dumps(name)}:{text_of(each)}" for name, each in value.items())
        return "{\n" + ",\n".join(lines) + "}"
    if isinstance(value, list) and isinstance(value[0], list):
        return "[\n" + ",\n".join(map(text_of, value)) + "]"
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("catalogs", type=Path, help="the folder that eval/fetch_catalogs.py filled")
    samples = list(collect(parser.parse_args().catalogs))
    shares = word_shares([each for each in samples if each.source not in PARTLY_LABELLED])
    fits = [
        fit([each for each in samples if fold_of(each.catalog) != fold], shares)
        for fold in range(FOLDS)
    ]
    unscaled = [Model(document_of(each)) for each in fits]
    scaling = calibration(samples, unscaled)
    report(samples, [Model(document_of(each, *scaling)) for each in fits])
    print_weakest(left_out(samples, unscaled))
    text = text_of(document_of(fit(samples, shares), *scaling))
    TARGET.write_text(f"{text}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
