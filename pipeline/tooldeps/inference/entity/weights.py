"""The fitted model. `eval/fit/weights.py` writes `weights.toml`.

A candidate's score is the weighted sum of its signals, in log odds. Its probability also depends
on how it stands among the other candidates. No signal counts words over the catalog, which every
update would shift.
"""

import math
import tomllib
from collections.abc import Mapping, Sequence
from importlib.resources import files

from tooldeps.inference.inputs.profile import Doubt

_MODEL = tomllib.loads(files(__package__).joinpath("weights.toml").read_text("utf-8"))
WEIGHTS: dict[str, float] = _MODEL["signals"]
STANDING: dict[str, float] = _MODEL["standing"]
# What it costs to have no producer, against having a wrong one.
_STAKES_OPTIONAL, _STAKES_SPOKEN, _STAKES_OPAQUE = 0.6, 0.9, 1.5
_FAR_BEHIND = 6.0  # beyond this, a wider gap says no more
INDIRECT_READS = {"indirect_lister", "indirect_reader"}
_KINDS = {
    "creator": {"role_create", "claim_derived"},
    "declared": {"field_main", "field_nested", "field_foreign"},
    "named": {"claim_named"},
    "hinted": {"hint_cued"},
    "indirect_read": INDIRECT_READS,
    "doubted": {f"input_{each.value}_doubt" for each in Doubt} | {"input_new"},
    "spoken": {"input_spoken"},
    "optional": {"input_optional"},
    "unlisted": {"nothing_lists_it"},
    "misfit": {
        "modifier_missing",
        "modifier_foreign",
        "getter_takes_it",
        "field_absent",
        "other_thing",
        "option_as_filter",
        "extra_scope",
    },
}


def score_of(signals: Mapping[str, float]) -> float:
    return round(sum([WEIGHTS[name] * value for name, value in signals.items()]), 3)


def standings_of(candidates: Sequence[tuple[float, Mapping[str, float]]]) -> list[dict[str, float]]:
    """How each of one value's candidates, best first, stands among them and against none at all."""
    top = candidates[0][0]
    floor = max(top, 0)
    total = math.exp(-floor) + sum([math.exp(score - floor) for score, _ in candidates])
    return [
        {
            "bias": 1.0,
            "score": score,
            "score_over_one": max(score - 1, 0),
            "share": math.exp(score - floor) / total,
            "any_will_do": 1 - math.exp(-floor) / total,
            "best": score == top,
            "behind": min(top - score, _FAR_BEHIND),
        }
        # A tool can be right without being the one to call, and these say how often.
        | {kind: not names.isdisjoint(signals) for kind, names in _KINDS.items()}
        for score, signals in candidates
    ]


def stakes_of(signals: Mapping[str, float]) -> float:
    if "input_optional" in signals:
        return _STAKES_OPTIONAL
    return _STAKES_SPOKEN if "input_spoken" in signals else _STAKES_OPAQUE


def probability_of(standing: Mapping[str, float]) -> float:
    odds = sum([STANDING[name] * value for name, value in standing.items()])
    return round(min(max(1 / (1 + math.exp(-max(odds, -20))), 0.01), 0.99), 2)
