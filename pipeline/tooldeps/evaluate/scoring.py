"""Scoring a graph against labels. docs/evaluation.md defines each figure."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

from tooldeps.catalog import MatchType, Resolution
from tooldeps.errors import TooldepsError
from tooldeps.evaluate.labels import InputLabel, Labels, TaskLabel, ToolLabel
from tooldeps.graph.model import Graph, Tier, tier_of


@dataclass(frozen=True, slots=True)
class OfferedProducer:
    """One producer that the graph offers, and whether the label accepts it."""

    producer: str
    match_type: MatchType
    confidence: float
    right: bool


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
        return _percent(self.right, self.links)

    @property
    def recall(self) -> float:
        return _percent(self.found, self.wanted)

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

    @property
    def overall(self) -> Score:
        return _tally(self.cases)

    @property
    def first_right(self) -> float:
        answerable = [case for case in self.cases if case.expected]
        return _percent(sum(case.first in case.expected for case in answerable), len(answerable))

    @property
    def lookup_or_user(self) -> float:
        return _percent(sum(case.right_side for case in self.cases), len(self.cases))

    @property
    def resolution(self) -> float:
        return _percent(sum(case.resolved == case.labelled for case in self.cases), len(self.cases))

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
        return {
            "kind": self.kind,
            **self._figures(),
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
        return figures

    def _split(
        self, groups: Sequence[str], group_of: Callable[[OfferedProducer], str]
    ) -> dict[str, Score]:
        def part(group: str) -> Score:
            return _tally(self.cases, lambda claim: group_of(claim) == group)

        return {group: score for group in groups if (score := part(group)).links}


def score(graph: Graph, labels: Labels) -> Report:
    """Score a graph. Labels of an altogether different catalog are an error, not a zero."""
    if labels.tasks:
        report = _score_tasks(graph, labels.tasks)
    else:
        report = _score_inputs(graph, labels.tools)
    if not any(case.tool in graph.nodes for case in report.cases):
        raise TooldepsError(
            f"{labels.name}: nothing to score: the graph holds none of the labelled inputs or "
            "tasks. Pass --graph with the folder that was built from their catalog."
        )
    return report


def labels_apply(graph: Graph, labels: Labels) -> bool:
    """Whether the graph holds most of the labelled tools."""
    named = {label.tool for label in labels.tools} | {task.target_tool for task in labels.tasks}
    return 2 * len(named & graph.nodes.keys()) > len(named)


def _percent(part: int, whole: int) -> float:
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


def _claims(
    offers: Iterable[tuple[str, MatchType, float]], expected: Sequence[str]
) -> tuple[OfferedProducer, ...]:
    """One claim for each producer, credited to its most confident matcher."""
    claims: dict[str, OfferedProducer] = {}
    for producer, match_type, confidence in offers:
        if producer not in claims or confidence > claims[producer].confidence:
            claims[producer] = OfferedProducer(
                producer, match_type, confidence, producer in expected
            )
    return tuple(claims.values())


def _score_tasks(graph: Graph, tasks: Sequence[TaskLabel]) -> Report:
    """A task whose tools are absent still counts, as in the published figures."""
    cases = []
    for task in tasks:
        target, expected = task.target_tool, tuple(dict.fromkeys(task.required_prior_tools))
        offers = [(ln.producer, ln.match_type, ln.confidence) for ln in graph.links_into(target)]
        offers += [
            (o.before, "targeted", o.confidence) for o in graph.orderings if o.after == target
        ]
        cases.append(Case(target, _claims(offers, expected), expected))
    named = {name for case in cases for name in (case.tool, *case.expected)}
    return Report("tasks", tuple(cases), tuple(sorted(named - graph.nodes.keys())))


def _score_inputs(graph: Graph, labels: Sequence[ToolLabel]) -> Report:
    catalogs = defaultdict(list)
    for label in labels:
        catalogs[label.catalog].append(label)
    cases: list[Case] = []
    absent: set[str] = set()
    for catalog, group in catalogs.items():
        slugs = _slugs_by_name(graph, {label.tool for label in group}, catalog is not None)
        absent.update(label.tool for label in group if label.tool not in slugs)
        cases.extend(
            _input_case(graph, slugs, label, name, input_label)
            for label in group
            if label.tool in slugs
            for name, input_label in label.inputs.items()
            if not input_label.scope
        )
    return Report("inputs", tuple(cases), tuple(sorted(absent)))


def _slugs_by_name(graph: Graph, labelled: set[str], one_catalog: bool) -> Mapping[str, str]:
    """Map the names in one catalog's labels to slugs, which a clash may have qualified."""
    slugs = {slug: slug for slug in graph.nodes}
    if not one_catalog:
        return slugs
    votes = Counter(tool.toolkit for tool in graph.tools.values() if tool.local_name in labelled)
    for tool in sorted(graph.tools.values(), key=lambda tool: votes[tool.toolkit]):
        slugs[tool.local_name] = tool.slug
    # A few shared names, such as `search`, do not make this the labelled catalog.
    return slugs if 2 * len(labelled & slugs.keys()) >= len(labelled) else {}


def _input_case(
    graph: Graph, slugs: Mapping[str, str], tool: ToolLabel, name: str, label: InputLabel
) -> Case:
    slug = slugs[tool.tool]
    expected = tuple(slugs.get(producer, producer) for producer in label.valid_producers)
    offers = [(ln.producer, ln.match_type, ln.confidence) for ln in graph.links_into(slug, name)]
    required = next((r for r in graph.preconditions[slug].required if r.name == name), None)
    return Case(
        tool=slug,
        claims=_claims(offers, expected),
        expected=expected,
        input=name,
        catalog=tool.catalog,
        labelled=label.resolution,
        resolved=required.resolution if required else None,
        first=required.candidates[0] if required and required.candidates else None,
    )
