"""Fit the weights of inference, write `weights.toml`, and score catalogs left out of the fit.

Two regressions, each drawn towards `priors.toml`. A conditional logit learns which of an input's
candidates to call, or none, and gives the scores. A logistic one turns a candidate's standing among
its rivals into the probability that it is right. The second, and every figure that this prints,
sees only scores from fits that left the candidate's whole catalog out.
"""

import argparse
import sys
import tomllib
import zlib
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from examples import ROOT, SHARED, Example, bare, examples_of, flows, labelled, tools_of

from tooldeps.evaluate.figures import Case, OfferedProducer, Report
from tooldeps.inference.decide import MAX_PRODUCERS, choose, sift, standings
from tooldeps.inference.entity import weights as model
from tooldeps.inference.rulings import Rulings

PRIORS = tomllib.loads((Path(__file__).parent / "priors.toml").read_text())
TARGET = ROOT / "pipeline/tooldeps/inference/entity/weights.toml"
# Each set of labels, and what one of its inputs counts for. Servers are fewest and differ most.
SETS = {
    SHARED / "labels/mcp-server-inputs.jsonl": 1.0,
    SHARED / "labels/composio-inputs.jsonl": 0.7,
    SHARED / "labels/other-inputs.jsonl": 0.7,
    ROOT / "eval/labels/mcp-dev.jsonl": 1.0,
    ROOT / "eval/labels/mcp-optional-dev.jsonl": 1.0,
    ROOT / "eval/labels/composio-dev.jsonl": 0.7,
    ROOT / "eval/labels/apis-dev.jsonl": 0.5,
}
BARE, CONVERSATIONS = "apis-dev, routes hidden", "conversations"
WORTH = {path.stem: worth for path, worth in SETS.items()} | {BARE: 0.25, CONVERSATIONS: 1.0}
FOLDS = 10
PULL = 3.0  # towards the priors: one unit away costs as much as a few misfitted inputs
SECOND_BEST = 0.2  # the credit for a valid producer that an expert would not call first
NEWTON_STEPS = 20


def collect(folder: Path) -> list[Example]:
    examples = []
    for path in SETS:
        for catalog, truth in labelled(path).items():
            tools = tools_of(catalog, folder)
            if not tools:
                print(f"Left out, for want of the catalog: {catalog}", file=sys.stderr)
            examples += examples_of(path.stem, catalog, tools, truth)
            if path.stem == "apis-dev":
                examples += examples_of(BARE, catalog, bare(tools), truth)
    for catalog, truth in flows().items():
        examples += examples_of(CONVERSATIONS, catalog, tools_of(catalog, folder), truth)
    return examples


def fold_of(example: Example) -> int:
    return zlib.crc32(example.catalog.encode()) % FOLDS


def worths(examples: list[Example]) -> list[float]:
    """Forty tools with the same `project_id` teach little more than a few do."""
    alike = Counter((each.source, each.catalog, each.input) for each in examples)
    return [WORTH[e.source] / alike[e.source, e.catalog, e.input] ** 0.5 for e in examples]


def regress(choices, priors: dict[str, float], pull: float):
    """Return a function that fits all folds but one.

    A choice is its options, its worth and its fold. An option is its signals and its credit. To
    choose nothing scores 0, and has the credit where no option does.
    """
    names, choices = list(priors), [choice for choice in choices if choice[0]]
    column = {name: at for at, name in enumerate(names)}
    options = [option for choice in choices for option in choice[0]]
    signals = np.zeros((len(options), len(names)))
    for at, (values, _) in enumerate(options):
        signals[at, [column[name] for name in values]] = list(values.values())
    credit = np.array([each for _, each in options], dtype=float)
    sizes = [len(choice[0]) for choice in choices]
    starts, owner = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(sizes)), sizes)
    worth, folds = np.array([choice[1:] for choice in choices]).T
    prior = np.array(list(priors.values()))

    def fit(without: int | None = None) -> dict[str, float]:
        counted, fitted = worth * (folds != without), prior.copy()
        for _ in range(NEWTON_STEPS):
            odds = np.exp(signals @ fitted)
            chance = odds / (1 + np.add.reduceat(odds, starts))[owner]
            due = credit * odds / (1e-300 + np.add.reduceat(credit * odds, starts))[owner]
            slope = signals.T @ (counted[owner] * (chance - due)) + pull * (fitted - prior)
            expected = np.add.reduceat(signals * chance[:, None], starts)
            curve = (signals.T * (counted[owner] * chance)) @ signals
            curve += pull * np.eye(len(names)) - (expected.T * counted) @ expected
            # A weight may fall to nothing, but a few catalogs do not get to reverse its sign.
            free = (fitted != 0) | (slope * prior <= 0)
            step = np.zeros(len(names))
            step[free] = np.linalg.solve(curve[free][:, free], slope[free])
            fitted -= step / max(1, np.abs(step).max())
            fitted[fitted * prior < 0] = 0
            if np.abs(step).max() < 0.005:
                break
        rounded = (round(float(value), 2) + 0.0 for value in fitted)
        return dict(zip(names, rounded, strict=True))

    return fit


def choice_of(example: Example, worth: float):
    """Labels name tools, so the operation and value that the priors like best speaks for each."""
    label, best = example.label, {}
    for each in example.evidence:
        if each.signals and not each.objection:
            prior = sum(PRIORS["signals"][name] * value for name, value in each.signals.items())
            if prior > best.get(each.producer, (-np.inf,))[0]:
                best[each.producer] = prior, each.signals
    credits = dict.fromkeys(label.valid_producers, SECOND_BEST)
    credits |= dict.fromkeys(credits.keys() & set(label.best), 1.0)
    options = [(signals, credits.get(producer, 0.0)) for producer, (_, signals) in best.items()]
    return options, worth, fold_of(example)


def rescore(example: Example, weights: dict[str, float]) -> None:
    model.WEIGHTS.update(weights)
    example.evidence = [
        each._replace(score=model.score_of(each.signals)) if each.signals else each
        for each in example.evidence
    ]


def verdicts_of(example: Example, worth: float):
    """Each producer that could make a link, as a choice of its own: right or wrong."""
    values = defaultdict(list)
    for each in sorted(example.evidence, key=lambda each: (-each.score, each.producer)):
        if each.signals and not each.objection:
            values[each.input_path, str(each.when)].append(each)
    seen = set()
    for found in values.values():
        for each, place, standing in standings(found):
            if each.producer not in seen and each.score > -3 and place < MAX_PRODUCERS + 1:
                seen.add(each.producer)
                right = each.producer in example.label.valid_producers
                yield [(standing, right)], worth, fold_of(example)


def case_of(example: Example) -> Case:
    links = choose(sift(example.evidence, example.references, Rulings()), example.nodes).links
    valid = example.label.valid_producers
    claims = {
        link.producer: OfferedProducer(
            link.producer,
            link.match_type,
            link.confidence,
            link.producer in valid,
            link.probability,
        )
        for link in reversed(links)
    }
    first = links[0].producer if links else None
    return Case(example.tool, tuple(claims.values()), valid, example.input, first=first)


def report(title: str, examples: list[Example]) -> None:
    cases = defaultdict(list)
    for each in examples:
        cases[each.source, "optional" if each.label.optional else "required"].append(case_of(each))
    cases["all", ""] = [case for found in cases.values() for case in found]
    print(f"{title:<42}Inputs   Prec.  Recall      F1   First  Calib.")
    for (source, kind), found in cases.items():
        scored = Report("inputs", tuple(found))
        figures = scored.overall.precision, scored.overall.recall, scored.overall.f1
        row = "".join(f"{each:>8.1f}" for each in (*figures, scored.first_right))
        print(f"  {source:<30}{kind:<10}{len(found):>6}{row}{scored.calibration_error or 0:>8.3f}")


def fit(examples: list[Example]) -> tuple[dict[str, float], dict[str, float]]:
    counted = list(zip(examples, worths(examples), strict=True))
    scores = regress([choice_of(*each) for each in counted], PRIORS["signals"], PULL)
    for fold in range(FOLDS):
        weights = scores(without=fold)
        for example in (each for each in examples if fold_of(each) == fold):
            rescore(example, weights)
    standing = regress([r for each in counted for r in verdicts_of(*each)], PRIORS["standing"], 1)()
    model.STANDING.update(standing)
    report("Each catalog left out of the fit", examples)
    return scores(), standing


def write(weights: dict[str, float], standing: dict[str, float]) -> None:
    """Keep the layout and the headings of `priors.toml`."""
    lines, values = ["# Fitted by eval/fit/weights.py. In log odds.", ""], weights
    for line in (Path(__file__).parent / "priors.toml").read_text().splitlines()[3:]:
        values = standing if line == "[standing]" else values
        name = line.partition(" = ")[0]
        lines.append(f"{name} = {values[name]}" if name in values else line)
    TARGET.write_text("\n".join(lines) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("catalogs", type=Path, help="the folder that eval/fetch_catalogs.py filled")
    model.WEIGHTS.update(PRIORS["signals"])  # a new signal has no fitted weight yet
    model.STANDING.update(PRIORS["standing"])
    write(*fit(collect(parser.parse_args().catalogs)))


if __name__ == "__main__":
    main()
