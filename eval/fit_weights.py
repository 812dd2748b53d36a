"""Fit the weights of `matchers/weights.py` to input labels, and print them.

Two losses are summed: a logistic one, so that a score is the log-odds that a candidate is valid,
and a softmax one within each input, so that the labelled best producer comes first. A penalty
holds each weight near the starting value below, which was set from first principles, so a signal
that the labels rarely show keeps a sensible weight. Files named `*-heldout` are never read.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from accuracy.inputs import by_catalog, default_label_files, find_catalog

from tooldeps.analysis.needs import Nature
from tooldeps.analysis.profiles import profile_toolkit
from tooldeps.evaluate.labels import read_labels
from tooldeps.matchers.candidates import Matchmaker
from tooldeps.sources import load_catalog

START = {
    "claim_named": 2.0,
    "claim_described": 1.0,
    "claim_option": 1.2,
    "claim_declared": 0.2,
    "claim_mentioned": -1.8,
    "claim_parent": 0.0,
    "claim_search": -0.3,
    "role_list": 1.5,
    "role_get": 0.0,
    "role_create": 0.0,
    "role_upsert": -1.0,
    "role_update": -2.0,
    "role_other": -1.0,
    "entity_doubt": -4.0,
    "deprecated": -1.0,
    "spoken_value": -0.3,
    "bare_noun": -0.8,
    "spoken_indirect": -0.8,
    "spoken_from_writer": -0.6,
    "spoken_to_writer": -0.4,
    "other_thing": -2.0,
    "other_key": -1.0,
    "speaks_of_key": 1.0,
    "speaks_first": 0.6,
    "speaks_too": 0.8,
    "plain_name": 0.4,
    "field_same_name": 0.8,
    "named_key": 0.3,
    "field_many": 0.2,
    "same_collection": 2.0,
    "field_main": 1.2,
    "field_nested": 0.8,
    "field_foreign": 0.4,
    "field_depth": -0.2,
    "field_absent": -1.0,
    "modifier_missing": -1.2,
    "modifier_shared": 0.8,
    "modifier_foreign": -0.9,
    "name_foreign": -0.3,
    "text_foreign": -0.1,
    "name_shared": 0.4,
    "text_shared": 0.25,
    "scope_shared": 0.2,
    "lookup_shared": 0.5,
    "already_attached": -0.3,
    "extra_content": -0.1,
    "extra_scope": -0.5,
    "extra_lookup": -0.8,
    "scope_ignored": -0.4,
    "oauth_shared": 0.5,
    "oauth_disjoint": -0.8,
    "same_service": 0.3,
}
NAMES = list(START)
PULL = 6.0  # towards the starting values
RANKING = 1.0  # the softmax loss's share
CANDIDATES = 8
STEPS = 1500


def examples(path: Path, labels: list) -> Iterator[tuple[tuple, np.ndarray, np.ndarray, np.ndarray]]:
    """For each labelled value: a key for repeats, signals, and which rows are valid and best."""
    toolkits = defaultdict(list)
    for tool in load_catalog([path]).tools:
        toolkits[tool.toolkit].append(tool)
    wanted = {label.tool: label.inputs for label in labels}
    for tools in toolkits.values():
        toolkit = profile_toolkit(tools)
        matchmaker = Matchmaker(toolkit)
        for profile in toolkit.profiles:
            for need in profile.needs:
                label = wanted.get(profile.slug, {}).get(need.slot.input)
                if not label or label.scope or need.nature in (Nature.SCOPE, Nature.NEW):
                    continue
                if found := matchmaker.candidates(profile, need)[:CANDIDATES]:
                    slugs = [each.producer.slug for each in found]
                    yield (
                        (path, need.slot.name, label.best),
                        np.array([[each.signals.get(name, 0) for name in NAMES] for each in found]),
                        np.isin(slugs, label.valid_producers),
                        np.isin(slugs, label.best),
                    )


def fit(cases: list) -> np.ndarray:
    repeats = Counter(key for key, *_ in cases)
    sizes = [len(case[1]) for case in cases]
    starts = np.cumsum([0, *sizes[:-1]])
    signals, valid, best = (np.concatenate([case[i] for case in cases]) for i in (1, 2, 3))
    # An input that many tools share counts for less each time.
    share = np.repeat([repeats[key] ** -0.5 for key, *_ in cases], sizes)
    # The first candidates decide the edges, so their calibration matters most.
    early = np.concatenate([1 / (1 + np.arange(size)) for size in sizes])

    def within(values: np.ndarray) -> np.ndarray:
        return np.repeat(np.add.reduceat(values, starts), sizes)

    has_best = within(best.astype(float)) > 0
    start = np.array(list(START.values()))
    weights, momentum = start.copy(), np.zeros_like(start)
    for _ in range(STEPS):
        odds = np.exp(signals @ weights)
        logistic = (odds / (1 + odds) - valid) * early
        softmax = (odds / within(odds) - odds * best / (within(odds * best) + 1e-12)) * has_best
        gradient = signals.T @ ((logistic + RANKING * softmax) * share) + PULL * (weights - start)
        momentum = 0.9 * momentum + gradient / len(cases)
        weights -= 0.2 * momentum
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--catalogs", type=Path, action="append", default=[], metavar="DIR")
    folders = parser.parse_args().catalogs
    labelled = defaultdict(list)
    for file in default_label_files():
        if not file.stem.endswith("-heldout"):
            for name, labels in by_catalog(read_labels(file)).items():
                labelled[find_catalog(name, folders)] += labels.tools
    cases = [case for path, labels in labelled.items() if path for case in examples(path, labels)]
    for name, weight in zip(NAMES, fit(cases), strict=True):
        print(f'    "{name}": {weight:.2f},')


if __name__ == "__main__":
    main()
