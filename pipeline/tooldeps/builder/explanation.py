"""What `why` returns, and how it reads in a terminal."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from tooldeps.catalog import Resolution

_MOST_DROPPED = 5


@dataclass(frozen=True, slots=True)
class InputReading:
    """How one value of an input was read."""

    path: str | None
    kind: str
    entities: tuple[tuple[str, str], ...] = ()  # each with where it was read, likeliest first
    keys: tuple[str, ...] = ()
    when: Mapping[str, Any] = field(default_factory=dict)  # the operations that read it so


@dataclass(frozen=True, slots=True)
class Considered:
    """One possible producer, and what became of it."""

    tool: str
    fate: str  # kept, dropped or never considered
    cause: str
    rule: str | None  # the YAML that would reverse its fate, unless a rule is the cause
    evidence: tuple[tuple[str, str], ...] = ()  # each matcher's type and reason
    score: float | None = None
    signals: Mapping[str, float] = field(default_factory=dict)  # each one's share of the score
    probability: float | None = None
    arguments: Mapping[str, Any] = field(default_factory=dict)  # those that pick its operation


@dataclass(frozen=True, slots=True)
class Explanation:
    tool: str
    input: str
    resolution: Resolution | None  # None for an optional input
    readings: tuple[InputReading, ...]
    rules: tuple[str, ...]  # those that apply to the input
    candidates: tuple[Considered, ...]
    current: bool  # False if this tooldeps would no longer build the graph's links

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        return "\n".join(self.lines())

    def lines(self, *, everything: bool = False) -> Iterator[str]:
        yield f"{self.tool} [{self.input}]: {self.resolution or 'optional'}"
        for reading in self.readings:
            where = f" {reading.path}" if reading.path else ""
            yield f"  Read{where}{_selector(' for', reading.when)} as {reading.kind}"
            yield from (f"    {entity}, by {basis}" for entity, basis in reading.entities)
            if reading.keys:
                yield f"    in the form: {' or '.join(reading.keys)}"
        yield from (f"  Rule: {rule}" for rule in self.rules)
        kept = sum(each.fate == "kept" for each in self.candidates)
        shown = self.candidates if everything else self.candidates[: kept + _MOST_DROPPED]
        for candidate in shown:
            yield ""
            yield from _candidate_lines(candidate)
        if unshown := len(self.candidates) - len(shown):
            yield ""
            yield f"{unshown} more were dropped. See them with --all, or one with --producer TOOL."
        if not self.candidates:
            yield ""
            yield "No matcher found a candidate. Ask about one with --producer TOOL."


def _selector(lead: str, values: Mapping[str, Any]) -> str:
    return f"{lead} {json.dumps(values, ensure_ascii=False)}" if values else ""


def _candidate_lines(candidate: Considered) -> Iterator[str]:
    call = candidate.tool + _selector(" with", candidate.arguments)
    yield f"{call}: {candidate.fate}; {candidate.cause}"
    yield from (f"  {kind}: {reason}" for kind, reason in candidate.evidence)
    if candidate.score is not None:
        shares = ", ".join(f"{name} {share:+g}" for name, share in candidate.signals.items())
        yield f"  score {candidate.score:.2f}: {shares}"
    if candidate.probability is not None:
        yield f"  probability {candidate.probability:.2f}"
    if candidate.rule:
        yield f"  To {'remove' if candidate.fate == 'kept' else 'add'} it: {candidate.rule}"
