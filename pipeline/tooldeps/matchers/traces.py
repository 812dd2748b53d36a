"""The trace matcher: a value from one call's result that reappears as another's argument."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tooldeps.catalog import Tool
from tooldeps.matchers.seam import Evidence
from tooldeps.matchers.trace_routes import Observer, Sightings, ValueRoute
from tooldeps.results.recorded import read_recordings

CONFIDENCE = 0.98
CONFIDENCE_OF_A_COMMON_VALUE = 0.8
CONFIDENCE_OF_A_HABIT = 0.7
_LEAST_FOR_A_HABIT = 3  # different values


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
    links: defaultdict[tuple[str, ...], dict[ValueRoute, Sightings]] = defaultdict(dict)
    for route, seen in observer.seen.items():
        if _confidence(route, seen, observer):
            producer, consumer = route.producer, route.consumer
            key = (producer.tool.slug, consumer.tool.slug, route.input.steps[0])
            links[*key, str(producer.arguments)][route] = seen
    evidence = tuple(_evidence(links[key], observer) for key in sorted(links))
    unknown = tuple(sorted(observer.unknown))
    return TraceReport(evidence, recordings.calls, unknown, tuple(recordings.warnings))


def _confidence(route: ValueRoute, seen: Sightings, observer: Observer) -> float:
    """One word may match by chance. Not so several, by one route, in most of an input's calls."""
    if seen.is_telling:
        return CONFIDENCE
    if seen.names_agree:
        return CONFIDENCE_OF_A_COMMON_VALUE
    is_usual = 2 * seen.times > observer.uses[route.consumer, route.input]
    return CONFIDENCE_OF_A_HABIT if is_usual and len(seen.values) >= _LEAST_FOR_A_HABIT else 0


def _evidence(routes: Mapping[ValueRoute, Sightings], observer: Observer) -> Evidence:
    def preference(route: ValueRoute) -> tuple[Any, ...]:
        steps = route.output.steps if route.output else ()
        located, seen = route.output is not None, routes[route]
        return located, seen.names_agree, seen.times, -len(steps), steps, route.input.path

    route = max(routes, key=preference)
    producer, name = route.producer.tool.slug, route.input.steps[0]
    return Evidence(
        producer=producer,
        consumer=route.consumer.tool.slug,
        input=name,
        match_type="trace",
        confidence=max(_confidence(each, seen, observer) for each, seen in routes.items()),
        reason=f"in recorded calls, a value from {producer}'s result was passed as {name}",
        score=len(set().union(*(seen.values for seen in routes.values()))),
        input_path=route.input.path if len(route.input.fields) > 1 else None,
        output_path=route.output.path if route.output else None,
        many=route.output.many if route.output else None,
        with_arguments=route.producer.arguments,
    )
