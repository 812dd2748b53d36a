"""A lint finding: a stable code, the places that have the fault, and a fix."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

from tooldeps.export.tools.provider_rules import PROVIDERS
from tooldeps.support.grouping import grouped

# In the order of a report.
CODES = (
    "unknown-tool",
    "missing-lookup",
    "no-producer",
    "deprecated-producer",
    "write-only-producer",
    "lookup-cycle",
    "absent-tool",
    "misnamed-tool",
    "missing-field",
    *(f"{provider}-rejects" for provider in PROVIDERS),
)


@dataclass(frozen=True, slots=True, order=True)
class FaultSite:
    tool: str
    input: str = ""
    pointer: str = ""  # into the tool's input schema, for a fault below the top level
    detail: str = ""  # what differs among the places of one finding

    def __str__(self) -> str:
        inside = self.pointer or self.input
        return f"{self.tool} [{inside}]" if inside else self.tool


@dataclass(frozen=True, slots=True)
class Fault:
    """One occurrence. Those with the same code, message and fix make one finding."""

    code: str
    place: FaultSite
    message: str
    fix: str


@dataclass(frozen=True, slots=True)
class LintFinding:
    code: str
    places: tuple[FaultSite, ...]
    message: str
    fix: str

    @property
    def details(self) -> tuple[str, ...]:
        """The commonest first."""
        counts = Counter(place.detail for place in self.places if place.detail)
        return tuple(detail for detail, _ in counts.most_common())

    def to_dict(self) -> dict[str, Any]:
        return {
            "code": self.code,
            "message": self.message,
            "fix": self.fix,
            "places": [
                {key: value or None for key, value in asdict(place).items()}
                for place in self.places
            ],
        }


def findings_of(faults: Iterable[Fault]) -> list[LintFinding]:
    """Within a code, the finding with the most places comes first."""
    places = grouped(((each.code, each.message, each.fix), each.place) for each in set(faults))
    findings = [
        LintFinding(code, tuple(sorted(found)), message, fix)
        for (code, message, fix), found in places.items()
    ]
    return sorted(
        findings, key=lambda f: (CODES.index(f.code), -len(f.places), f.places, f.message)
    )
