"""Runs the description, schema and heuristic matchers over one toolkit."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tooldeps.analysis.inputs.groups import input_groups
from tooldeps.analysis.inputs.need import Nature, Need
from tooldeps.analysis.profiles import Profile, profile_toolkit
from tooldeps.analysis.toolkit.services import services_of
from tooldeps.catalog import Effect, Evidence, Tool
from tooldeps.language.verbs import Role
from tooldeps.language.words import Phrase
from tooldeps.matchers.declared_links import field_evidence, link_evidence
from tooldeps.matchers.description.hints import description_evidence
from tooldeps.matchers.description.mentions import Directory
from tooldeps.matchers.entity.candidates import Candidate, Matchmaker
from tooldeps.matchers.entity.weights import ACCEPTED, LIKELY, MARGIN, SURE
from tooldeps.matchers.entity.wording import heuristic_evidence

SHORTLIST = 6  # candidates of one value that are reported, or put to a model
MAX_FOREIGN_KEYS = 2
_REPORTED_MARGIN = 2 * MARGIN  # further behind a lookup, a candidate is not even support


class Reference(NamedTuple):
    """A value in an input that points at an entity."""

    nature: Nature
    entity: str | None
    key: str | None
    path: str | None
    required: bool
    shortlist: tuple[str, ...]


@dataclass(slots=True)
class ToolFindings:
    """What was learned of one tool, in plain values that can cross between processes."""

    effect: Effect
    service: str
    deprecated: bool
    types: dict[str, str]
    groups: tuple[tuple[str, ...], ...]
    references: dict[str, list[Reference]] = field(default_factory=dict)
    inferred: list[Evidence] = field(default_factory=list)  # scores are comparable
    spare: list[Evidence] = field(default_factory=list)  # for places that are left over
    stated: list[Evidence] = field(default_factory=list)  # by the catalog itself


def read_toolkit(
    tools: Sequence[Tool], aliases: Mapping[tuple[str, str], Phrase]
) -> dict[str, ToolFindings]:
    toolkit = profile_toolkit(tools, aliases)
    matchmaker, directory = Matchmaker(toolkit), Directory(toolkit)
    services = services_of(toolkit)
    readings = {}
    for profile in toolkit.profiles:
        reading = readings[profile.slug] = ToolFindings(
            effect=profile.action.effect,
            service=services[profile.slug],
            deprecated=profile.deprecated,
            types={n: profile.shapes.of(s).type for n, s in profile.tool.inputs.items()},
            groups=input_groups(profile),
        )
        reading.stated += description_evidence(profile, directory)
        demanding = {
            n.slot.input for n in profile.needs if n.slot.required and n.nature is Nature.OPAQUE
        }
        for need in profile.needs:
            looked_up = need.nature in (Nature.OPAQUE, Nature.KNOWN)
            # Three producers cannot cover a whole object, so its required values come first.
            looked_up &= need.slot.required or need.slot.input not in demanding
            candidates = matchmaker.candidates(profile, need) if looked_up else []
            _record(reading, profile, need, candidates[:SHORTLIST])
            if need.slot.required:
                reading.spare += _spare_evidence(profile, need, candidates)
    for evidence in link_evidence(toolkit):
        readings[evidence.consumer].stated.append(evidence)
    return readings


def _spare_evidence(
    profile: Profile, need: Need, candidates: list[Candidate]
) -> Iterator[Evidence]:
    """Sound producers that are not the ones to look a value up with."""
    spare = [each for each in candidates if each.creates_it][:1]
    if need.by_id and need.keys[:1] != ("name",):
        spare += [each for each in candidates if each.follows_foreign_key][:MAX_FOREIGN_KEYS]
    for candidate in spare:
        yield from _evidence_of(profile, need, candidate)


def _record(
    reading: ToolFindings, profile: Profile, need: Need, candidates: list[Candidate]
) -> None:
    slot = need.slot
    shortlist = tuple(candidate.producer.slug for candidate in candidates)
    entity, key = " ".join(need.entity) or None, next(iter(need.keys), None)
    reference = Reference(need.nature, entity, key, slot.path, slot.required, shortlist)
    reading.references.setdefault(slot.input, []).append(reference)
    # A doubtful producer helps more than none only where the call cannot do without the value.
    least = ACCEPTED if slot.required else LIKELY
    if not (slot.required or need.by_id or any(slot.input in group for group in reading.groups)):
        least = SURE - MARGIN
    if slot.parent and not slot.required:
        candidates = [each for each in candidates if each.producer.action.role is Role.LIST][:1]
    lookups = (c.strength for c in candidates if c.producer.action.effect is Effect.READ)
    weakest = max(lookups, default=least) - _REPORTED_MARGIN
    for candidate in candidates:
        if candidate.score >= least and candidate.strength >= weakest:
            reading.inferred += _evidence_of(profile, need, candidate)


def _evidence_of(profile: Profile, need: Need, candidate: Candidate) -> Iterator[Evidence]:
    for matcher in (field_evidence, heuristic_evidence):
        if evidence := matcher(profile, need, candidate):
            yield evidence
