"""The figures of a graph scored against labels. docs/evaluation.md defines each figure."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

from tooldeps.catalog import MatchType, Resolution
from tooldeps.graph.model import Tier, tier_of


@dataclass(frozen=True, slots=True)
class OfferedProducer:
    """One producer that the graph offers, and whether the label accepts it."""

    producer: str
    match_type: MatchType
    confidence: float
    right: bool
    probability: float | None = None


@dataclass(frozen=True, slots=True)
class Case:
    """One labelled input, or one task, beside what the graph says of it."""

    tool: str
    claims: tuple[OfferedProducer, ...]
    expected: tuple[str, ...]  # a task needs all of these; an input, any one
    input: str | None = None
    catalog: str | None = None
    labelled: Resolution | None = None
    resolved: Resolution | None = None
    first: str | None = None
    optional: bool = False

    @property
    def wanted(self) -> int:
        return len(self.expected) if self.input is None else min(1, len(self.expected))

    @property
    def right_side(self) -> bool:
        return self.resolved is not None and (self.resolved == "user") == (self.labelled == "user")


@dataclass(frozen=True, slots=True)
class Score:
    """Counts, and the percentages that follow from them."""

    links: int
    right: int
    wanted: int
    found: int

    @property
    def precision(self) -> float:
        return percent(self.right, self.links)

    @property
    def recall(self) -> float:
        return percent(self.found, self.wanted)

    @property
    def f1(self) -> float:
        total = self.precision + self.recall
        return 2 * self.precision * self.recall / total if total else 0.0

    def to_dict(self) -> dict[str, float]:
        return {
            "precision": round(self.precision, 1),
            "recall": round(self.recall, 1),
            "f1": round(self.f1, 1),
            "links": self.links,
            "right": self.right,
            "wanted": self.wanted,
            "found": self.found,
        }


@dataclass(frozen=True, slots=True)
class Report:
    kind: Literal["inputs", "tasks"]
    cases: tuple[Case, ...]
    absent: tuple[str, ...] = ()  # labelled tools that the graph lacks
    by_need: Score | None = None  # for tasks: with no fault found in a valid alternative

    @property
    def overall(self) -> Score:
        return _tally(self.cases)

    @property
    def first_right(self) -> float:
        answerable = [case for case in self.cases if case.expected]
        return percent(sum(case.first in case.expected for case in answerable), len(answerable))

    @property
    def lookup_or_user(self) -> float:
        return percent(sum(case.right_side for case in self.cases), len(self.cases))

    @property
    def resolution(self) -> float:
        stated = [case for case in self.cases if not case.optional]  # a graph resolves no others
        return percent(sum(case.resolved == case.labelled for case in stated), len(stated))

    @property
    def calibration_error(self) -> float | None:
        """Over ten bins of `probability`; None where no link has one."""
        gaps: dict[int, float] = defaultdict(float)
        links = 0
        for claim in (claim for case in self.cases for claim in case.claims):
            if claim.probability is not None:
                gaps[min(int(10 * claim.probability), 9)] += claim.probability - claim.right
                links += 1
        return sum(map(abs, gaps.values())) / links if links else None

    def by_requirement(self) -> dict[str, "Report"]:
        parts = {
            name: tuple(case for case in self.cases if case.optional == optional)
            for name, optional in (("required", False), ("optional", True))
        }
        return {name: Report(self.kind, cases) for name, cases in parts.items() if cases}

    def by_matcher(self) -> dict[str, Score]:
        return self._split(get_args(MatchType), lambda claim: claim.match_type)

    def by_tier(self) -> dict[str, Score]:
        return self._split(get_args(Tier), lambda claim: tier_of(claim.confidence))

    def by_catalog(self) -> dict[str, "Report"]:
        return {
            name: Report(self.kind, tuple(case for case in self.cases if case.catalog == name))
            for name in sorted({case.catalog for case in self.cases if case.catalog})
        }

    def misses(self) -> list[dict[str, Any]]:
        return [
            {"tool": case.tool, "input": case.input, "catalog": case.catalog, **miss}
            for case in self.cases
            for miss in _misses(case)
        ]

    def to_dict(self) -> dict[str, Any]:
        apart = {name: part._figures() for name, part in self.by_requirement().items()}
        return {
            "kind": self.kind,
            **self._figures(),
            **({"byRequirement": apart} if self.kind == "inputs" else {}),
            **({"byNeed": self.by_need.to_dict()} if self.by_need else {}),
            "byMatcher": {name: score.to_dict() for name, score in self.by_matcher().items()},
            "byTier": {name: score.to_dict() for name, score in self.by_tier().items()},
            "byCatalog": {name: part._figures() for name, part in self.by_catalog().items()},
            "absentTools": self.absent,
            "misses": self.misses(),
        }

    def _figures(self) -> dict[str, float]:
        figures = {"scored": len(self.cases), **self.overall.to_dict()}
        if self.kind == "inputs":
            figures["firstRight"] = round(self.first_right, 1)
            figures["lookupOrUser"] = round(self.lookup_or_user, 1)
            figures["resolution"] = round(self.resolution, 1)
            if (error := self.calibration_error) is not None:
                figures["calibrationError"] = round(error, 3)
        return figures

    def _split(
        self, groups: Sequence[str], group_of: Callable[[OfferedProducer], str]
    ) -> dict[str, Score]:
        def part(group: str) -> Score:
            return _tally(self.cases, lambda claim: group_of(claim) == group)

        return {group: score for group in groups if (score := part(group)).links}


def percent(part: int, whole: int) -> float:
    return 100 * part / whole if whole else 0.0


def _tally(
    cases: Iterable[Case], keep: Callable[[OfferedProducer], bool] = lambda _: True
) -> Score:
    links = right = wanted = found = 0
    for case in cases:
        verdicts = [claim.right for claim in case.claims if keep(claim)]
        links += len(verdicts)
        right += sum(verdicts)
        wanted += case.wanted
        found += min(case.wanted, sum(verdicts))
    return Score(links, right, wanted, found)


def _misses(case: Case) -> Iterable[dict[str, Any]]:
    for claim in case.claims:
        if not claim.right:
            yield {
                "kind": "wrong",
                "producer": claim.producer,
                "matchType": claim.match_type,
                "confidence": claim.confidence,
            }
    found = {claim.producer for claim in case.claims if claim.right}
    if len(found) < case.wanted:
        yield {"kind": "missing", "expected": [p for p in case.expected if p not in found]}
    if case.input is not None and not case.right_side:
        yield {"kind": "resolution", "labelled": case.labelled, "resolved": case.resolved}
