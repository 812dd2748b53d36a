"""One toolkit's part of the graph: the work that a worker does, and that the cache keeps."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from tooldeps.builder.passes import Inference
from tooldeps.builder.preconditions import precondition
from tooldeps.catalog import Schema, Tool
from tooldeps.graph.model import Link, Node, Precondition
from tooldeps.graph.outlines import tool_outline
from tooldeps.inference.survey import ToolSurvey


class Share(NamedTuple):
    """Every `step`th tool of a toolkit, from the one at `start`."""

    toolkit: Sequence[Tool]
    start: int = 0
    step: int = 1

    @property
    def slugs(self) -> list[str]:
        return [tool.slug for tool in self.toolkit[self.start :: self.step]]


@dataclass(slots=True)
class DecidedTool:
    links: list[Link]  # into it
    precondition: Precondition
    outline: Schema


@dataclass(slots=True)
class ToolkitPart:
    """A tool stays undecided where a model has yet to speak, or another toolkit may feed it."""

    nodes: list[Node]
    decided: list[DecidedTool]
    undecided: dict[str, ToolSurvey]
    self_contained: bool = True  # False if a matcher looked at the whole catalog

    @classmethod
    def joined(cls, parts: Iterable["ToolkitPart"]) -> "ToolkitPart":
        whole = cls([], [], {})
        for part in parts:
            whole.nodes += part.nodes
            whole.decided += part.decided
            whole.undecided |= part.undecided
            whole.self_contained &= part.self_contained
        return whole


class _Watched(Mapping[str, Tool]):
    def __init__(self, tools: Mapping[str, Tool]) -> None:
        self._tools = tools
        self.was_read = False

    def _read(self) -> Mapping[str, Tool]:
        self.was_read = True
        return self._tools

    def __getitem__(self, slug: str) -> Tool:
        return self._read()[slug]

    def __iter__(self) -> Iterator[str]:
        return iter(self._read())

    def __len__(self) -> int:
        return len(self._read())


def part_of(whole: Inference, share: Share, *, deciding: bool) -> ToolkitPart:
    inference, slugs = whole.afresh(), share.slugs
    catalog = _Watched(inference.context.catalog)
    inquiry = inference.context._replace(catalog=catalog).inquiry(share.toolkit, set(slugs))
    inference.survey(inquiry._replace(thorough=not deciding, explained=False))
    part = ToolkitPart([inference.nodes[slug] for slug in slugs], [], {}, not catalog.was_read)
    for slug in slugs:
        survey, names = inference.surveys[slug], inference.tools[slug].inputs
        producers = (each.producer for found in survey.sifted.values() for each in found.evidence)
        corrections = (inference.rulings.corrections.get((slug, name), ()) for name in names)
        added = (name for own in corrections for each in own for name in each.producers or ())
        if deciding and all(map(inference.nodes.__contains__, chain(producers, added))):
            part.decided.append(decided_tool(inference, slug))
        else:
            part.undecided[slug] = survey
    return part


def decided_tool(inference: Inference, slug: str) -> DecidedTool:
    tool, corrections = inference.tools[slug], inference.rulings.corrections
    corrected = (name for name in tool.inputs if (slug, name) in corrections)
    names = [*inference.surveys[slug].sifted, *corrected]
    made = {name: inference.decision((slug, name)) for name in names}
    links = [link for decision in made.values() for link in decision.links]
    return DecidedTool(links, precondition(inference, slug, made), tool_outline(tool, links))
