"""The trace matcher: a value from one call's result that reappears as another's argument."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from tooldeps.catalog import Tool
from tooldeps.conversations.recorded import read_recordings
from tooldeps.evidence.observed.document import CONFIDENCE, LinkOutcome
from tooldeps.evidence.trace_routes import Observer, Sightings, ValueRoute
from tooldeps.inference.seam import Evidence

_LEAST_FOR_A_HABIT = 3  # different values


class TracedLink(NamedTuple):
    route: ValueRoute
    outcome: LinkOutcome
    values: int  # how many different ones passed


@dataclass(frozen=True, slots=True)
class TraceReport:
    evidence: tuple[Evidence, ...]
    calls: int
    unknown_tools: tuple[str, ...]
    set_aside: tuple[str, ...] = ()  # warnings about records that could not be read

    @property
    def warnings(self) -> list[str]:
        if not self.unknown_tools:
            return list(self.set_aside)
        return [
            *self.set_aside,
            f"the traces call tools that are not in the catalog, or not under one name "
            f"({len(self.unknown_tools)}): {', '.join(self.unknown_tools[:5])}",
        ]

    def summary(self) -> str:
        return f"Traces: {self.calls:,} calls, {len(self.evidence):,} links observed"

    def to_dict(self) -> dict[str, Any]:
        return {"calls": self.calls, "links": len(self.evidence), "unknown": self.unknown_tools}


def match_traces(paths: Sequence[Path], tools: Sequence[Tool]) -> TraceReport:
    observer, recordings = Observer(tools), read_recordings(paths)
    for conversation in recordings.conversations:
        observer.observe(conversation)
    evidence = tuple(map(_evidence, traced_links(observer)))
    unknown = tuple(sorted(observer.unknown))
    return TraceReport(evidence, recordings.calls, unknown, tuple(recordings.warnings))


def traced_links(observer: Observer) -> Iterator[TracedLink]:
    """For each producer of an input, the best of the routes that are no chance."""

    def preference(route: ValueRoute) -> tuple[Any, ...]:
        steps = route.output.steps if route.output else ()
        located, seen = route.output is not None, observer.seen[route]
        return located, seen.names_agree, seen.times, -len(steps), steps, route.input.path

    links: defaultdict[tuple[str, ...], dict[ValueRoute, LinkOutcome]] = defaultdict(dict)
    for route, seen in observer.seen.items():
        if outcome := _outcome(route, seen, observer):
            producer, consumer = route.producer, route.consumer
            key = (producer.tool.slug, consumer.tool.slug, route.input.steps[0])
            links[*key, str(producer.arguments)][route] = outcome
    for _, routes in sorted(links.items()):
        values = set().union(*(observer.seen[route].values for route in routes))
        strongest = max(routes.values(), key=CONFIDENCE.__getitem__)
        yield TracedLink(max(routes, key=preference), strongest, len(values))


def _outcome(route: ValueRoute, seen: Sightings, observer: Observer) -> LinkOutcome | None:
    """One word may match by chance. Not so several, by one route, in most of an input's calls."""
    if seen.is_telling:
        return "confirmed" if seen.was_taken else "matched"
    if seen.names_agree:
        return "matched"
    is_usual = 2 * seen.times > observer.uses[route.consumer, route.input]
    return "usual" if is_usual and len(seen.values) >= _LEAST_FOR_A_HABIT else None


def _evidence(link: TracedLink) -> Evidence:
    route = link.route
    producer, name = route.producer.tool.slug, route.input.steps[0]
    return Evidence(
        producer=producer,
        consumer=route.consumer.tool.slug,
        input=name,
        match_type="trace",
        confidence=CONFIDENCE[link.outcome],
        reason=f"in recorded calls, a value from {producer}'s result was passed as {name}",
        score=link.values,
        input_path=route.input_path,
        output_path=route.output.path if route.output else None,
        many=route.output.many if route.output else None,
        with_arguments=route.producer.arguments,
        observed=link.outcome == "confirmed",
    )
