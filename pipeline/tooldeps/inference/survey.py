"""One toolkit's part of a build: read its tools, run the matchers, and sift their evidence."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from tooldeps.catalog import Tool
from tooldeps.inference.decide import Sifted, sift
from tooldeps.inference.input_groups import input_groups
from tooldeps.inference.inputs.profile import InputProfile, Reference
from tooldeps.inference.matchers import IN_ORDER, MATCHERS
from tooldeps.inference.observed_shapes import SeenShape, apply_shapes
from tooldeps.inference.profiles import Profile, profile_toolkit
from tooldeps.inference.readings import Draft, drafts_of
from tooldeps.inference.rulings import InputKey, Rulings
from tooldeps.inference.seam import Evidence, Inquiry
from tooldeps.support.grouping import grouped

_CONSUMER = attrgetter("consumer")


class SurveyContext(NamedTuple):
    """What the survey of every toolkit is told."""

    catalog: Mapping[str, Tool]
    rulings: Rulings
    given: Mapping[str, Sequence[Evidence]]
    shapes: Mapping[str, Sequence[SeenShape]] = {}  # by slug

    def inquiry(self, tools: Sequence[Tool], only: Set[str] | None = None) -> Inquiry:
        toolkit = profile_toolkit(
            [*map(self._as_it_works, tools)], self.rulings.aliases, self.rulings.effects
        )
        apply_shapes(toolkit.profiles, self.shapes)
        consumers = [each for each in toolkit.profiles if only is None or each.slug in only]
        return Inquiry(consumers, toolkit, self.rulings, self.catalog, self.given)

    def _as_it_works(self, tool: Tool) -> Tool:
        """With the optional inputs required that a rule, or a real call, shows it to need."""
        seen = (name for shape in self.shapes.get(tool.slug, ()) for name in shape.requires)
        if not (more := [*self.rulings.requires.get(tool.slug, ()), *seen]):
            return tool
        required = [*dict.fromkeys([*tool.required, *filter(tool.inputs.__contains__, more)])]
        return replace(tool, input_schema=tool.input_schema | {"required": required})

    def about(self, tools: Sequence[Tool]) -> list[object]:
        """All that it says of these tools, the catalog aside. The build cache is keyed by it."""
        slugs, rulings = {tool.slug for tool in tools}, self.rulings
        return [
            [each for each in rulings.inputs.items() if each[0][0] in slugs],
            [each for each in rulings.corrections.items() if each[0][0] in slugs],
            [
                (slug, slot.input, slot.path, entity)
                for slug, aliases in rulings.aliases.items()
                if slug in slugs
                for slot, entity in aliases
            ],
            [(rulings.services.get(tool.slug), self.given.get(tool.slug)) for tool in tools],
            [(rulings.effects.get(t.slug), rulings.paging.get(t.slug)) for t in tools],
            [(self.shapes.get(tool.slug), rulings.requires.get(tool.slug)) for tool in tools],
        ]


@dataclass(slots=True)
class ToolSurvey:
    """What was learned of one tool, in plain values that can cross between processes."""

    groups: tuple[tuple[str, ...], ...]
    references: dict[str, list[Reference]]
    drafts: list[Draft]
    sifted: dict[str, Sifted]


def gather_evidence(inquiry: Inquiry) -> Iterator[tuple[InputKey, list[Evidence]]]:
    """A tool at a time, because most of a toolkit's evidence is dropped and would fill memory."""
    streams = [
        matcher(inquiry) if matcher in IN_ORDER else sorted(matcher(inquiry), key=_CONSUMER)
        for matcher in MATCHERS
    ]
    for slug, found in groupby(heapq.merge(*streams, key=_CONSUMER), _CONSUMER):
        yield from grouped(((slug, each.input), each) for each in found).items()


def survey_toolkit(inquiry: Inquiry, *, keep_all: bool = False) -> dict[str, ToolSurvey]:
    """Without `keep_all`, only the nearest of the dropped candidates are kept."""
    surveys = {tool.slug: _survey(inquiry.toolkit.operations[tool.slug]) for tool in inquiry.tools}
    for (slug, name), found in gather_evidence(inquiry):
        references = surveys[slug].references.get(name, ())
        surveys[slug].sifted[name] = sift(found, references, inquiry.rulings, keep_all=keep_all)
    return surveys


def _survey(profiles: Sequence[Profile]) -> ToolSurvey:
    groups, *others = map(input_groups, profiles)
    references: defaultdict[str, dict[Reference, None]] = defaultdict(dict)
    for need in (need for profile in profiles for need in profile.needs):
        references[need.slot.input][_reference(need)] = None
    return ToolSurvey(
        groups=tuple(group for group in groups if all(group in each for each in others)),
        references={name: list(found) for name, found in references.items()},
        drafts=drafts_of(profiles),
        sifted={},
    )


def _reference(need: InputProfile) -> Reference:
    return Reference(
        nature=need.nature,
        entity=" ".join(need.entity) or None,
        key=next(iter(need.keys), None),
        path=need.slot.path,
        required=need.slot.required,
    )
