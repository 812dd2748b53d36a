"""Scoring a graph against labels."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from tooldeps.catalog import MatchType
from tooldeps.chains.needs import prerequisites
from tooldeps.errors import TooldepsError
from tooldeps.evaluate.figures import Case, OfferedProducer, Report, Score
from tooldeps.evaluate.labels import InputLabel, Labels, TaskLabel, ToolLabel
from tooldeps.graph.model import Graph, Link

_Offer = tuple[str, MatchType, float, float | None]  # producer, matcher, confidence, probability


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


def _offers(links: Iterable[Link]) -> list[_Offer]:
    return [(link.producer, link.match_type, link.confidence, link.probability) for link in links]


def _claims(offers: Iterable[_Offer], expected: Sequence[str]) -> tuple[OfferedProducer, ...]:
    """One claim for each producer, credited to its most confident matcher."""
    claims: dict[str, OfferedProducer] = {}
    for producer, match_type, confidence, probability in offers:
        if producer not in claims or confidence > claims[producer].confidence:
            claims[producer] = OfferedProducer(
                producer, match_type, confidence, producer in expected, probability
            )
    return tuple(claims.values())


def _score_tasks(graph: Graph, tasks: Sequence[TaskLabel]) -> Report:
    """A task whose tools are absent still counts, as in the published figures."""
    cases = []
    for task in tasks:
        target, expected = task.target_tool, tuple(dict.fromkeys(task.required_prior_tools))
        offers = _offers(graph.links_into(target))
        offers += [
            (o.before, "targeted", o.confidence, None) for o in graph.orderings if o.after == target
        ]
        cases.append(Case(target, _claims(offers, expected), expected))
    named = {name for case in cases for name in (case.tool, *case.expected)}
    absent = tuple(sorted(named - graph.nodes.keys()))
    return Report("tasks", tuple(cases), absent, _by_need(graph, cases))


def _by_need(graph: Graph, tasks: Sequence[Case]) -> Score:
    """Each opaque input that the target requires counts once, and is right if any of its
    producers is listed. A listed tool is found if it feeds the target or is on its chain."""
    needs = met = listed = found = 0
    for task in (each for each in tasks if each.tool in graph.nodes):
        expected = {slug for slug in task.expected if slug in graph.nodes}
        for each in graph.preconditions[task.tool].required:
            if each.resolution == "tool" and each.candidates:
                needs, met = needs + 1, met + (not expected.isdisjoint(each.candidates))
        reached = {claim.producer for claim in task.claims}.union(prerequisites(graph, task.tool))
        listed, found = listed + len(expected), found + len(expected & reached)
    return Score(links=needs, right=met, wanted=listed, found=found)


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
    offers = _offers(graph.links_into(slug, name))
    required = next((r for r in graph.preconditions[slug].required if r.name == name), None)
    resolved = required.resolution if required else None
    first = required.candidates[0] if required and required.candidates else None
    if label.optional and not required:
        resolved, first = ("tool_or_user", offers[0][0]) if offers else ("user", None)
    return Case(
        tool=slug,
        claims=_claims(offers, expected),
        expected=expected,
        input=name,
        catalog=tool.catalog,
        labelled=label.resolution,
        resolved=resolved,
        first=first,
        optional=label.optional,
    )
