"""What a build takes from observed.json."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tooldeps.catalog import Tool
from tooldeps.evidence.observed.document import CONFIDENCE, Observed, SeenLink, read_observed, union
from tooldeps.evidence.observed.freshness import Register
from tooldeps.inference.observed_shapes import SeenShape
from tooldeps.inference.seam import Evidence
from tooldeps.results.result_fields import steps_of
from tooldeps.results.sightings import Position

_MOST_NAMED = 5
_REASONS = {
    "confirmed": "In a real call, {value} worked as {input}",
    "accepted": "A real call accepted {value} as {input}, and nothing proved which record it meant",
    "matched": "In real calls, {value} was passed as {input}, and their names agree",
    "usual": "In real calls, {input} was usually {value}",
    "refuted": "In a real call, {value} failed as {input}, or gave another record",
}


@dataclass(frozen=True, slots=True)
class Observations:
    evidence: tuple[Evidence, ...]
    shapes: tuple[SeenShape, ...]
    stale: Sequence[str] = ()  # tools whose schema has changed since
    unknown: Sequence[str] = ()  # tools that the catalog lacks

    @property
    def warnings(self) -> list[str]:
        causes = {
            "whose schema has changed since; run `tooldeps observe` again": self.stale,
            "that are not in this catalog": self.unknown,
        }
        return [
            f"left out the observations of tools {cause} ({len(names)}): "
            + ", ".join(names[:_MOST_NAMED])
            for cause, names in causes.items()
            if names
        ]

    def to_dict(self) -> dict[str, Any]:
        refuted = sum(bool(each.objection) for each in self.evidence)
        counts = {"shapes": len(self.shapes), "links": len(self.evidence) - refuted}
        return {**counts, "refuted": refuted, "stale": self.stale, "unknown": self.unknown}

    def summary(self) -> str:
        said = "Observed: {shapes:,} result shapes, {links:,} links, {refuted:,} refuted"
        stale = f"; {len(self.stale):,} tools are stale" if self.stale else ""
        return said.format(**self.to_dict()) + stale


def read_observations(paths: Sequence[Path], tools: Sequence[Tool]) -> Observations:
    return observations(union(map(read_observed, paths)), Register(tools))


def observations(observed: Observed, register: Register) -> Observations:
    current, _, stale, unknown = register.sort(observed)
    shapes = (
        SeenShape(tool.slug, each.of.arguments, each.fields, each.requires)
        for each in current.results
        if (tool := register.tool(each.of))
    )
    return Observations(tuple(_evidence(current.links, register)), tuple(shapes), stale, unknown)


def _evidence(links: Sequence[SeenLink], register: Register) -> Iterator[Evidence]:
    for link in links:
        producer, consumer = register.tool(link.producer), register.tool(link.consumer)
        if not (producer and consumer and link.input in consumer.inputs):
            continue
        value = link.output_path or "a value from its result"
        taker = f"the same input of {link.via}" if link.via else link.input
        reason = _REASONS[link.outcome].format(value=value, input=taker)
        is_refuted = link.outcome == "refuted"
        yield Evidence(
            producer=producer.slug,
            consumer=consumer.slug,
            input=link.input,
            match_type="trace",
            confidence=min(CONFIDENCE[link.outcome], CONFIDENCE["accepted"] if link.via else 1),
            reason=f"{reason}.",
            score=link.count,
            input_path=link.input_path,
            output_path=link.output_path,
            many=Position(steps_of(link.output_path)).many if link.output_path else None,
            objection="a real call refuted it" if is_refuted else "",
            with_arguments=link.producer.arguments,
            when=_selector(link.consumer.arguments),
            observed=is_refuted or (link.outcome == "confirmed" and not link.via),
        )


def _selector(arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: _selector(value) if isinstance(value, Mapping) else [value]
        for name, value in arguments.items()
    }
