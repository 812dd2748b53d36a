"""Fit the model of inference, write `model.json`, and score catalogs left out of the fit."""

import argparse
import json
import zlib
from collections import Counter, defaultdict
from pathlib import Path

import lightgbm
import numpy as np
from examples import ROOT, Example, collect, family

from tooldeps.inference.decide import FIRST, FIRST_IF_CHEAP, FURTHER, MAX_PRODUCERS
from tooldeps.inference.entity.model import LEAVES, MOST, SCALE, word_signals

TARGET = ROOT / "pipeline/tooldeps/inference/entity/model.json"
# What one input of a set counts for. A connector names one valid producer, and not all of them.
WORTH = {"connectors": 0.3, "routes hidden": 0.3, "apis-dev": 0.6, "conversations": 2.0}
PARTLY_LABELLED = ("connectors", "conversations")
SECOND_BEST = 0.65  # the credit for a valid producer that an expert would not call first
FOLDS, TREES = 5, 300
LEAST_CATALOGS = 2  # that have a word, for it to get a weight
LEVELS = 12  # of a word's weight
PRODUCER_TABLES = ("verb", "tool_word", "word_pair")
SETTINGS = {
    "objective": "cross_entropy",
    "learning_rate": 0.1,
    "num_leaves": LEAVES,
    "min_data_in_leaf": 15,
    "feature_fraction": 0.3,
    "lambda_l2": 2,
    "monotone_constraints_method": "intermediate",
    "deterministic": True,
    "force_row_wise": True,
    "seed": 0,
    "verbose": -1,
}
# A few catalogs must not teach that a shared word, or a hint, speaks against a producer.
RISING = ("entity_in_", "qualifier_in_", "hint_in_", "route_in", "source_in", "area_in", "least_")
RISING += (
    "greatest_",
    "mean_",
    "itself",
    "pointed",
    "reads_its",
    "lists",
    "nearness",
    "input_in_fields",
    "opaque",
    "by_id",
    "reads",
)
FALLING = ("behind_", "foreign_", "further_", "rank", "qualifiers_missing", "other_area", "warning")
FALLING += ("input_in_required", "value_in_", "new", "doubted", "setting")


def direction(name: str) -> int:
    return -1 if name.startswith(FALLING) else int(any(each in name for each in RISING))


def fold_of(example: Example, salt: str = "") -> int:
    return zlib.crc32((salt + family(example.catalog)).encode()) % FOLDS


def word_weights(examples: list[Example]) -> dict[str, dict[str, int]]:
    """How often an input with a word has a producer, or a candidate with it is one."""
    seen = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
    for each in (e for e in examples if e.source not in PARTLY_LABELLED):
        valid = each.label.valid_producers
        for place, candidate in enumerate(each.candidates):
            for table, words in candidate.words.items():
                if valid if table in PRODUCER_TABLES else not place:
                    hit = candidate.producer in valid if table in PRODUCER_TABLES else bool(valid)
                    for word in {"", *words}:
                        seen[table][word][each.catalog].append(hit)
    weights = {}
    for table, words in seen.items():
        shares = {w: [sum(hits) / len(hits) for hits in by.values()] for w, by in words.items()}
        usual = np.mean(shares[""])
        weights[table] = {
            word: round(LEVELS * (sum(found) + 2 * usual) / (len(found) + 2))
            for word, found in sorted(shares.items())
            if not word or is_general(word, words[word])
        }
    return weights


def is_general(phrase: str, catalogs) -> bool:
    """A vendor's name gets no weight, however many of its servers have it."""
    words = phrase.split()
    others = [each for each in catalogs if not any(word in Path(each).stem for word in words)]
    return len(others) >= LEAST_CATALOGS and all(map(str.isalpha, words))


def matrix(examples: list[Example], weights) -> tuple[list[str], np.ndarray]:
    candidates = [each for example in examples for each in example.candidates]
    words = word_signals([each.words for each in candidates], weights)
    table = np.array([list(each.signals.values()) for each in candidates])
    names = [*candidates[0].signals, *words]
    return names, np.column_stack([table, *words.values()]).clip(0, MOST).astype(np.float32)


def credits(examples: list[Example]) -> tuple[np.ndarray, np.ndarray]:
    """Each candidate's label and worth. Forty tools with one `project_id` teach what a few do."""
    alike = Counter((each.source, each.catalog, each.input) for each in examples)
    rows = []
    for each in examples:
        worth = WORTH.get(each.source, 1) / alike[each.source, each.catalog, each.input] ** 0.5
        credit = dict.fromkeys(each.label.valid_producers, SECOND_BEST)
        credit |= dict.fromkeys(credit.keys() & set(each.label.best), 1.0)
        # Labels name tools, so the nearest of a tool's operations and of an input's values counts.
        ranked = sorted(each.candidates, key=lambda c: (c.signals["by_id"], c.signals["nearness"]))
        nearest = {c.producer: c for c in ranked}
        for c in each.candidates:
            counts = c.producer not in credit or nearest[c.producer] is c
            # A connector's author named one lookup, and another of the same thing may do as well.
            may_do = (
                each.source == "connectors" and c.signals["lists_it"] and c.producer not in credit
            )
            counts = counts * (0.2 if may_do else 1)
            rows.append((credit.get(c.producer, 0), worth * counts))
    return tuple(np.array(rows).T)


def fit(examples: list[Example]) -> tuple[lightgbm.Booster, dict]:
    # An example's word weights come from other catalogs, as they will in use.
    parts = [[each for each in examples if fold_of(each, "words") == n] for n in range(FOLDS)]
    tables = [
        matrix(part, word_weights([e for other in parts if other is not part for e in other]))
        for part in parts
    ]
    names = tables[0][0]
    labels, worths = credits([each for part in parts for each in part])
    rows = np.vstack([table for _, table in tables])[worths > 0]
    data = lightgbm.Dataset(rows, labels[worths > 0], weight=worths[worths > 0], feature_name=names)
    settings = SETTINGS | {"monotone_constraints": list(map(direction, names))}
    return lightgbm.train(settings, data, TREES), word_weights(examples)


def left_out(examples: list[Example]) -> list[tuple[Example, list[tuple[float, str]]]]:
    """Each example's producers, likeliest first, by a fit that did not see its catalog."""
    found = []
    for fold in range(FOLDS):
        booster, weights = fit([each for each in examples if fold_of(each) != fold])
        unseen = [each for each in examples if fold_of(each) == fold]
        chances = iter(booster.predict(matrix(unseen, weights)[1]))
        for each in unseen:
            best = {p: c for c, p in sorted((next(chances), c.producer) for c in each.candidates)}
            found.append((each, sorted(((c, p) for p, c in best.items()), reverse=True)))
    return found


def calibration(ranked) -> tuple[float, float]:
    """The slope and offset that make a score the log odds of a valid producer (Platt)."""
    rows = [
        (np.log(chance / (1 - chance)), 1, producer in each.label.valid_producers)
        for each, found in ranked
        for chance, producer in found[:MAX_PRODUCERS]
        if chance > 0.1 and each.source not in PARTLY_LABELLED
    ]
    inputs, right = np.array(rows)[:, :2], np.array(rows)[:, 2]
    fitted = np.array([1.0, 0.0])
    for _ in range(10):
        chance = 1 / (1 + np.exp(-inputs @ fitted))
        curve = (inputs.T * chance * (1 - chance)) @ inputs
        fitted += np.linalg.solve(curve, inputs.T @ (right - chance))
    return tuple(fitted.round(2))


def calibrated(ranked, slope: float, offset: float):
    def adjusted(chance: float) -> float:
        return 1 / (1 + np.exp(-offset) * (chance / (1 - chance)) ** -slope)

    return [(each, [(adjusted(c), p) for c, p in found]) for each, found in ranked]


def report(ranked) -> None:
    counts = defaultdict(Counter)
    for each, found in ranked:
        first = FIRST_IF_CHEAP if each.label.optional else FIRST
        top = enumerate(found[:MAX_PRODUCERS])
        linked = {producer for n, (chance, producer) in top if chance >= (FURTHER if n else first)}
        right = len(linked.intersection(each.label.valid_producers))
        counts[each.source, "optional" if each.label.optional else "required"].update(
            links=len(linked), right=right, fed=bool(each.label.valid_producers), found=right > 0
        )
    print(f"{'Each catalog left out of the fit':<36}Inputs   Prec.  Recall      F1")
    for (source, kind), n in counts.items():
        precision, recall = (
            100 * n["right"] / max(n["links"], 1),
            100 * n["found"] / max(n["fed"], 1),
        )
        f1 = 2 * precision * recall / (precision + recall or 1)
        print(f"  {source:<24}{kind:<10}{n['fed']:>6}{precision:>8.1f}{recall:>8.1f}{f1:>8.1f}")


def tree_of(node: dict, names: list[str], slope: float):
    if "leaf_value" in node:
        return round(SCALE * slope * node["leaf_value"])
    sides = (tree_of(node[side], names, slope) for side in ("left_child", "right_child"))
    mean = round(SCALE * slope * node["internal_value"])
    return [names[node["split_feature"]], int(node["threshold"]), mean, *sides]


def write(booster: lightgbm.Booster, weights: dict, slope: float, offset: float) -> None:
    dump = booster.dump_model()
    trees = [tree_of(t["tree_structure"], dump["feature_names"], slope) for t in dump["tree_info"]]
    trees.append(round(SCALE * offset))
    tables = (f"{json.dumps(name)}:{compact(words)}" for name, words in weights.items())
    parts = ['{"words":{', ",\n".join(tables), '},"trees":[', ",\n".join(map(compact, trees)), "]}"]
    TARGET.write_text("\n".join(parts) + "\n", encoding="utf-8")


def compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("catalogs", type=Path, help="the folder that eval/fetch_catalogs.py filled")
    examples = collect(parser.parse_args().catalogs)
    ranked = left_out(examples)
    scaling = calibration(ranked)
    report(calibrated(ranked, *scaling))
    write(*fit(examples), *scaling)


if __name__ == "__main__":
    main()
