"""One toolkit's part of a build: read its tools, run the matchers, and sift their evidence."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from typing import NamedTuple

from tooldeps.analysis.inputs.groups import input_groups
from tooldeps.analysis.inputs.need import Need, Reference
from tooldeps.analysis.profiles import Profile, profile_toolkit
from tooldeps.analysis.toolkit.services import services_of
from tooldeps.builder.decide import Sifted, sift
from tooldeps.catalog import Effect, Tool
from tooldeps.matchers.rules.rulings import Rulings
from tooldeps.matchers.seam import Evidence, InputKey, Inquiry
from tooldeps.matchers.table import MATCHERS


class Brief(NamedTuple):
    """What the survey of every toolkit is told."""

    catalog: Mapping[str, Tool]
    rulings: Rulings
    given: Mapping[str, Sequence[Evidence]]

    def inquiry(self, tools: Sequence[Tool], only: Set[str] | None = None) -> Inquiry:
        toolkit = profile_toolkit(tools, self.rulings.aliases)
        consumers = [each for each in toolkit.profiles if only is None or each.slug in only]
        return Inquiry(consumers, toolkit, self.rulings, self.catalog, self.given)


@dataclass(slots=True)
class ToolSurvey:
    """What was learned of one tool, in plain values that can cross between processes."""

    effect: Effect
    service: str
    deprecated: bool
    types: dict[str, str]
    groups: tuple[tuple[str, ...], ...]
    references: dict[str, list[Reference]]
    sifted: dict[str, Sifted]


def survey_toolkit(inquiry: Inquiry, *, keep_all: bool = False) -> dict[str, ToolSurvey]:
    """Without `keep_all`, only the nearest of the dropped candidates are kept."""
    evidence: defaultdict[InputKey, list[Evidence]] = defaultdict(list)
    for matcher in MATCHERS:
        for each in matcher(inquiry):
            evidence[each.consumer, each.input].append(each)
    services = services_of(inquiry.toolkit)
    surveys = {each.slug: _survey(each, services[each.slug]) for each in inquiry.consumers}
    for (slug, name), found in evidence.items():
        references = surveys[slug].references.get(name, ())
        surveys[slug].sifted[name] = sift(found, references, inquiry.rulings, keep_all=keep_all)
    return surveys


def _survey(profile: Profile, service: str) -> ToolSurvey:
    groups = input_groups(profile)
    references = defaultdict(list)
    for need in profile.needs:
        references[need.slot.input].append(_reference(need, groups))
    return ToolSurvey(
        effect=profile.action.effect,
        service=service,
        deprecated=profile.deprecated,
        types={name: profile.shapes.of(s).type for name, s in profile.tool.inputs.items()},
        groups=groups,
        references=dict(references),
        sifted={},
    )


def _reference(need: Need, groups: Sequence[Sequence[str]]) -> Reference:
    return Reference(
        nature=need.nature,
        entity=" ".join(need.entity) or None,
        key=next(iter(need.keys), None),
        path=need.slot.path,
        required=need.slot.required,
        sure=need.by_id or any(need.slot.input in group for group in groups),
    )
