"""The passes of inference, in order: rules, a survey of each toolkit, a model, and the decision."""

from collections.abc import Iterable, Sequence, Set
from copy import copy
from dataclasses import replace
from typing import Self

from tooldeps.builder.recipe import Recipe
from tooldeps.catalog import Effect, Tool
from tooldeps.evidence.rules.applying import apply_rules
from tooldeps.graph.model import Node
from tooldeps.inference.corrections import corrected
from tooldeps.inference.decide import Decision, Sifted, choose, sift, with_more
from tooldeps.inference.nodes import nodes_of
from tooldeps.inference.rulings import InputKey
from tooldeps.inference.seam import Evidence, Inquiry
from tooldeps.inference.survey import SurveyContext, ToolSurvey, survey_toolkit
from tooldeps.support.grouping import grouped


class Inference:
    """What a build knows of a catalog, with the candidates that it dropped."""

    def __init__(self, tools: Iterable[Tool], recipe: Recipe) -> None:
        self.tools = {tool.slug: tool for tool in sorted(tools, key=lambda tool: tool.slug)}
        self.recipe = recipe
        self.rulings = apply_rules(recipe.rules, list(self.tools.values()))
        shapes = dict(grouped((each.tool, each) for each in recipe.shapes))
        self.context = SurveyContext(
            self.tools, self.rulings, _by_consumer(recipe.evidence), shapes
        )
        self.surveys: dict[str, ToolSurvey] = {}
        self.nodes: dict[str, Node] = {}

    def toolkits(self, only: Set[str] | None = None) -> list[list[Tool]]:
        """The tools of each toolkit, or of those that hold one of `only`."""
        by_name = grouped((tool.toolkit, tool) for tool in self.tools.values())
        wanted = by_name if only is None else {self.tools[slug].toolkit for slug in only}
        return [tools for name, tools in by_name.items() if name in wanted]

    def afresh(self) -> Self:
        """One with the same catalog and rulings that has surveyed nothing yet."""
        other = copy(self)
        other.surveys, other.nodes = {}, {}
        return other

    def survey(self, inquiry: Inquiry) -> None:
        """Its whole toolkit gets nodes, since a decision must know the effect of every producer."""
        tools = [self.tools[slug] for slug in inquiry.toolkit.operations]
        self.nodes |= nodes_of(tools, inquiry.toolkit, self.rulings)
        self.surveys |= survey_toolkit(inquiry)

    def admit(self, evidence: Sequence[Evidence], writers: Sequence[str] = ()) -> None:
        """Add what a model said of inputs, and of reads that change something."""
        for node in (self.nodes[slug] for slug in writers):
            if node.read_only:
                self.nodes[node.slug] = replace(node, effect=Effect.UNKNOWN, operations=())
        self.recipe = self.recipe._replace(evidence=(*self.recipe.evidence, *evidence))
        for (slug, name), said in grouped(((e.consumer, e.input), e) for e in evidence).items():
            survey = self.surveys[slug]
            known = survey.sifted.get(name, Sifted())
            added = sift(said, survey.references.get(name, ()), self.rulings)
            survey.sifted[name] = with_more(known, added)

    def decision(self, key: InputKey) -> Decision:
        sifted = self.surveys[key[0]].sifted.get(key[1])
        made = choose(sifted, self.nodes) if sifted else Decision()
        return corrected(made, key, self.rulings, self.nodes)


def _by_consumer(evidence: Iterable[Evidence]) -> dict[str, list[Evidence]]:
    return dict(grouped((each.consumer, each) for each in evidence))
