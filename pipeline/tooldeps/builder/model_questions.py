"""The values that are put to a model: all that may be references, and have no sure lookup."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from tooldeps.builder.passes import Inference
from tooldeps.catalog import Tool
from tooldeps.evidence.model.menu import RelatedSources, in_turn, menu_of
from tooldeps.evidence.model.question import ModelQuestion, Supplier
from tooldeps.graph.model import Link, either, selects
from tooldeps.inference.decide import Decision, is_rejectable
from tooldeps.inference.inputs.profile import Doubt, InputProfile, Nature
from tooldeps.inference.links import SURE
from tooldeps.inference.profiles import Profile
from tooldeps.inference.rulings import InputKey
from tooldeps.support.grouping import grouped

_NO_REFERENCE = (Doubt.MEASURE, Doubt.PROTOCOL)


class _Use(NamedTuple):
    need: InputProfile
    operation: Profile


def model_questions(inference: Inference) -> Iterator[ModelQuestion]:
    """A question for each value that no rule, trace or declared link settles."""
    for tools in inference.toolkits():
        yield from _ToolkitQuestions(inference, tools)


class _ToolkitQuestions:
    def __init__(self, inference: Inference, tools: Sequence[Tool]) -> None:
        self._inference = inference
        self._toolkit = inference.context.inquiry(tools).toolkit
        keys = ((tool.slug, name) for tool in tools for name in tool.inputs)
        self._decisions = {key: inference.decision(key) for key in keys}
        links = (link for each in self._decisions.values() for link in each.links)
        self._menu = menu_of(self._toolkit, Counter(link.producer for link in links))
        self._related = RelatedSources(self._menu)

    def __iter__(self) -> Iterator[ModelQuestion]:
        for operations in self._toolkit.operations.values():
            tool = operations[0].whole
            values = grouped(
                ((need.slot.input, need.slot.path), _Use(need, each))
                for each in operations
                for need in (*each.needs, *each.doubtful)
            )
            # A committed answer about a required input stands, however that input is read now.
            for name, path in dict.fromkeys((*values, *((name, None) for name in tool.required))):
                if name in tool.inputs and not self._is_stated((tool.slug, name), path):
                    yield self._question(tool, name, path, values[name, path])

    def _is_stated(self, key: InputKey, path: str | None) -> bool:
        rulings = self._inference.rulings
        stated = (each for each in self._decisions[key].kept if each.signals is None)
        ruled = rulings.resolution(key, path) or rulings.exclusive(key, path)
        return bool(ruled) or any(each.input_path in (None, path) for each in stated)

    def _question(
        self, tool: Tool, name: str, path: str | None, uses: Sequence[_Use]
    ) -> ModelQuestion:
        key, rulings = (tool.slug, name), self._inference.rulings
        decision = self._decisions[key]
        links = [link for link in decision.links if link.input_path == path]
        unsure = [use for use in uses if _may_refer(use.need) and not self._is_served(use, links)]
        slots = [use.need.slot for use in unsure or uses]
        own_name = slots[0].name if slots else name
        description = " ".join(dict.fromkeys(slot.description for slot in slots))
        specific = any(use.need.named and not use.need.generic for use in uses)
        own = [use.operation.arguments for use in uses]

        def objection(slug: str, arguments: Mapping[str, Any]) -> str:
            if slug == tool.slug and (not arguments or own == [arguments]):
                return "a tool cannot feed itself"
            sources = self._menu.sources.get(slug, ())
            meant = [each for each in sources if not arguments or each.arguments == arguments]
            if not meant:
                return "it deletes or destroys, so it yields nothing"
            if (specific or slug == tool.slug) and all(own_name in e.requires for e in meant):
                return "it requires this value itself"
            return ""

        def may_supply(source: Supplier) -> bool:
            slug = source.tool.slug
            return not (objection(slug, source.arguments) or rulings.ban(key, path, slug))

        weak = (each for each in decision.kept if each.input_path == path and is_rejectable(each))
        linked = {link.producer for link in links}
        return ModelQuestion(
            tool=tool,
            input=name,
            path=path,
            type=slots[0].shape.type + "[]" * slots[0].many if slots else "",
            description=description,
            required=any(slot.required for slot in slots),
            whens=_whens(unsure or uses),
            is_open=bool(unsure)
            and any(map(may_supply, chain.from_iterable(self._menu.sources.values()))),
            weak=sorted({each.producer for each in weak} & linked),
            menu=self._menu,
            objection=objection,
            rank=partial(self._ranked, decision, path, tool, own_name, description),
        )

    def _is_served(self, use: _Use, links: Sequence[Link]) -> bool:
        """Whether a read is sure to yield the value. A write leaves a lookup to be found."""
        return any(
            (link.probability or 0) >= SURE
            and selects(link.when, use.operation.arguments)
            and self._inference.nodes[link.producer].reads(link.with_arguments)
            for link in links
        )

    def _ranked(
        self, decision: Decision, path: str | None, tool: Tool, name: str, description: str
    ) -> list[Supplier]:
        """The matchers' candidates, dropped ones too, in turn with those that share words."""
        evidence = (*decision.kept, *(each.evidence for each in decision.rejected))
        candidates = dict.fromkeys(
            source
            for each in evidence
            if path in (None, each.input_path)
            for source in self._menu.sources.get(each.producer, ())
            if source.arguments == each.with_arguments
        )
        return in_turn((candidates, self._related.ranked(tool, name, description)))


def _may_refer(need: InputProfile) -> bool:
    """Booleans and enums are no needs at all."""
    return need.nature is not Nature.SCOPE and need.doubt not in _NO_REFERENCE


def _whens(uses: Sequence[_Use]) -> list[Mapping[str, Any]]:
    """Operations that read a value alike go together, as in the entity matcher's evidence."""
    alike = grouped(
        ((need.slot.required, need.nature, need.entity), operation.when) for need, operation in uses
    )
    return [either(whens) for whens in alike.values()] or [{}]
