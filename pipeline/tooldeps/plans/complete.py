"""Completing steps from the graph: insert the missing lookups and bind every input."""

import copy
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from pydantic import ValidationError
from pydantic_core import to_jsonable_python

from tooldeps.catalog import Tool
from tooldeps.errors import TooldepsError, did_you_mean
from tooldeps.graph.model import Graph, Link
from tooldeps.graph.names import name_words
from tooldeps.plans.arguments import fit, from_text, tool_of
from tooldeps.plans.bindings import FromStep, ask, binding_of
from tooldeps.plans.checks import check_plan, takes
from tooldeps.plans.places import fill, missing_in, place_of
from tooldeps.plans.plan import Plan, Step
from tooldeps.query.chains.demands import is_bare_key, meanings_of
from tooldeps.query.chains.needs import ChainStep, Needs, needs
from tooldeps.schemas.paths import Location, spell
from tooldeps.schemas.walk import schema_at, stated_types
from tooldeps.support.records import faults_of

# An input that this many reads require, such as a workspace, is the same all along a chain.
_SCOPE_READS = 2
_SEARCH_TEXT = re.compile("q|query|search|term|keyword|text|filter")


def plan_tool(
    graph: Graph,
    tool: str,
    *,
    arguments: Mapping[str, Any] | None = None,
    look_up: Iterable[str] = (),
    each: Iterable[str] = (),
) -> Plan:
    """Plan a call of `tool`, after the lookups that it needs, with no model.

    An argument that `tool` does not take goes to the lookups that do; `TOOL.input` names one.
    `look_up` names optional inputs to find values for. `each` names inputs for which every
    value found is used, rather than one chosen.
    """
    target = tool_of(graph, tool)
    given = {name.removeprefix(f"{tool}."): value for name, value in (arguments or {}).items()}
    own = {n: _typed(v, target, n) for n, v in given.items() if takes(target, n)}
    hints = {name: value for name, value in given.items() if name not in own}
    builder = PlanBuilder(graph)
    try:
        step = Step(id=builder.new_id(tool), tool=tool, arguments=to_jsonable_python(own))
    except ValueError as error:
        cause = faults_of(error) if isinstance(error, ValidationError) else error
        raise TooldepsError(f"The arguments of {tool} are not valid: {cause}") from None
    builder.add(step, look_up=list(look_up), each=list(each), hints=hints)
    plan = Plan.from_dict({"steps": builder.steps})
    check_plan(plan, graph)
    return plan


def complete_plan(plan: Plan, graph: Graph) -> Plan:
    """Add the lookups and questions that a plan, written or edited by hand, lacks."""
    check_plan(plan, graph, complete=False)
    builder = PlanBuilder(graph, taken=[step.id for step in plan.steps])
    in_order = all(
        set(step.parents) <= {earlier.id for earlier in plan.steps[:place]}
        for place, step in enumerate(plan.steps)
    )
    for step in plan.steps if in_order else plan.ordered():
        builder.add(step)
    return Plan.from_dict({**dict(plan), "steps": builder.steps})


class TypedText(str):
    """An argument as typed on a command line, to be read by its input's schema."""


def _typed(value: Any, tool: Tool, name: str) -> Any:
    schema = schema_at(tool, (name,))
    return from_text(str(value), schema) if isinstance(value, TypedText) else value


def source_of(step_id: str, link: Link | None, tool: Tool, at: Location, each: bool) -> Any:
    """The binding of one input to an earlier step, through the graph's link if it has one."""
    wants_list = stated_types(schema_at(tool, at)) == {"array"}
    source = FromStep.model_validate(
        {
            "$from": step_id,
            "path": link and link.output_path,
            "entity": link and link.entity,
            "key": link and link.key,
            "many": "choose" if not each else "all" if wants_list else "each",
        }
    )
    return source.to_argument()


@dataclass(slots=True)
class _Chain:
    """One step that is being completed, and what its lookups may draw on."""

    target: Step
    needs: Needs
    each: Collection[str]
    hints: Mapping[str, Any]
    shared: dict[str, Any]
    ids: dict[str, str]  # tool -> the step whose result stands for it
    hinted: dict[str, list[str]] = field(default_factory=dict)


class PlanBuilder:
    def __init__(self, graph: Graph, steps: Iterable[Step] = (), taken: Iterable[str] = ()) -> None:
        self.graph = graph
        self.steps = list(steps)
        self._parents: dict[str, tuple[str, ...]] = {}
        self._taken = {*taken, *(step.id for step in self.steps)}

    def new_id(self, name: str) -> str:
        stem = re.sub(r"\W+", "_", name).strip("_").lower() or "step"
        names = (stem if n == 1 else f"{stem}_{n}" for n in range(1, len(self._taken) + 2))
        chosen = next(each for each in names if each not in self._taken)
        self._taken.add(chosen)
        return chosen

    def add(
        self,
        step: Step,
        *,
        look_up: Collection[str] = (),
        each: Collection[str] = (),
        hints: Mapping[str, Any] | None = None,
    ) -> None:
        if step.tool is None:
            self.steps.append(step)
            return
        ids = self._results_at_hand(step)
        hints = hints or {}
        given = [name for name in step.arguments if not self._has_gaps(step, name)]
        include = [name for name in [*look_up, *each, *step.arguments] if name not in given]
        found = needs(self.graph, step.tool, [*given, *hints, *ids], include=include)
        chain = _Chain(step, found, each, hints, {}, ids)
        chain.shared = self._shared_arguments(chain)
        for lookup in found.steps[:-1]:
            self._insert(lookup, chain)
        arguments = self._bound(found.steps[-1], chain, {**chain.shared, **step.arguments}, include)
        after = dict.fromkeys([*step.after, *self._after(found.steps[-1], chain)])
        self.steps.append(step.model_copy(update={"arguments": arguments, "after": tuple(after)}))
        _require_hints_used(chain, [tool_of(self.graph, each.tool) for each in found.steps])

    def _results_at_hand(self, step: Step) -> dict[str, str]:
        """By tool, the earlier step to draw on: one that the plan names, or the only read left.

        What a write made is used only where the plan says so.
        """
        calls = {each.id: each for each in self.steps if each.tool not in (None, step.tool)}
        named = {str(calls[name].tool): name for name in step.parents if name in calls}
        self._parents |= {each.id: each.parents for each in self.steps[len(self._parents) :]}
        used = {parent for parents in self._parents.values() for parent in parents}
        rivals: set[str] = set()
        reads: defaultdict[str, list[str]] = defaultdict(list)
        for name, each in calls.items():
            tool = str(each.tool)
            if named.get(tool, name) != name or not rivals.isdisjoint(self._parents[name]):
                rivals.add(name)
            elif self.graph.node(tool).read_only and not each.inserted:
                reads[tool].append(name)
        return {tool: ids[-1] for tool, ids in reads.items() if used.issuperset(ids[:-1])} | named

    def _has_gaps(self, step: Step, name: str) -> bool:
        """Whether a required object is given without the ids that go inside it."""
        assert step.tool is not None
        value = step.arguments[name]
        if not isinstance(value, dict) or binding_of(value):
            return False
        links = self.graph.links_into(step.tool, name)
        places = [place_of(link) for link in links if link.input_path]
        missing = set(missing_in(tool_of(self.graph, step.tool), value, (name,)))
        return any(place[:end] in missing for place in places for end in range(2, len(place) + 1))

    def _shared_arguments(self, chain: _Chain) -> dict[str, Any]:
        """The target's ids and scope, which its lookups take too. Content stays its own."""
        slug = chain.needs.steps[-1].tool
        arguments = dict(chain.target.arguments)
        for question in chain.needs.questions:
            if question.tool == slug:
                arguments.setdefault(question.input, self._question(chain, slug, (question.input,)))
        looked_up = {
            r.name for r in self.graph.preconditions[slug].required if r.resolution != "user"
        }
        return {n: value for n, value in arguments.items() if n in looked_up or n in self._scopes}

    @cached_property
    def _scopes(self) -> set[str]:
        reads = [node for node in self.graph.nodes.values() if node.read_only]
        counts = Counter(entry.name for node in reads for entry in node.inputs if entry.required)
        common = {name: name_words(name) for name, n in counts.items() if n >= _SCOPE_READS}
        return {
            name
            for name, words in common.items()
            if not (is_bare_key(words) or _SEARCH_TEXT.fullmatch(words[-1]))
        }

    def _insert(self, lookup: ChainStep, chain: _Chain) -> None:
        tool = tool_of(self.graph, lookup.tool)
        arguments = {}
        for name in tool.inputs:
            hint = next((key for key in (f"{tool.slug}.{name}", name) if key in chain.hints), None)
            if hint is not None:
                arguments[name] = _typed(chain.hints[hint], tool, name)
                chain.hinted.setdefault(hint, []).append(tool.slug)
            elif (shared := self._shared_name(chain, tool, name)) is not None:
                arguments[name] = fit(chain.shared[shared], schema_at(tool, (name,)))
        step = Step(
            id=self.new_id(tool.slug),
            words=chain.target.words,
            task=f"Look up {self._purpose(tool.slug, chain)}",
            tool=tool.slug,
            arguments=self._bound(lookup, chain, arguments),
            after=tuple(dict.fromkeys([*chain.target.after, *self._after(lookup, chain)])),
            inserted=True,
        )
        chain.ids[tool.slug] = step.id
        self.steps.append(step)

    def _shared_name(self, chain: _Chain, tool: Tool, name: str) -> str | None:
        target = chain.needs.steps[-1].tool
        meanings = meanings_of([name], self.graph.links_into(tool.slug, name))
        # As an optional filter, the label that is to be added would hide the very record sought.
        for other in (
            each for each in chain.shared if name in tool.required or each in self._scopes
        ):
            if meanings & meanings_of([other], self.graph.links_into(target, other)):
                return other
        return None

    @staticmethod
    def _purpose(slug: str, chain: _Chain) -> str:
        links = [link for step in chain.needs.steps for link in step.links if link.producer == slug]
        uses = dict.fromkeys(f"{link.input} for {link.consumer}" for link in links)
        return ", ".join(uses) or f"what {chain.target.tool} builds on"

    @staticmethod
    def _after(step: ChainStep, chain: _Chain) -> list[str]:
        return [chain.ids[order.before] for order in step.after]

    def _bound(
        self,
        step: ChainStep,
        chain: _Chain,
        given: Mapping[str, Any],
        include: Collection[str] = (),
    ) -> dict[str, Any]:
        tool = tool_of(self.graph, step.tool)
        arguments = copy.deepcopy(dict(given))
        links = list(step.links)
        for name in step.have:
            if name not in arguments:
                feeding = self.graph.links_into(tool.slug, name)
                links += [link for link in feeding if link.producer in chain.ids]
        for link in links:
            at = place_of(link)
            each = step.tool == chain.target.tool and link.input in chain.each
            fill(arguments, at, source_of(chain.ids[link.producer], link, tool, at, each))
        asked = [q.input for q in chain.needs.questions if q.tool == tool.slug]
        gaps = [(name,) for name in [*asked, *step.have, *include]]
        for at in [*gaps, *missing_in(tool, arguments)]:
            fill(arguments, at, self._question(chain, tool.slug, at))
        return arguments

    @staticmethod
    def _question(chain: _Chain, slug: str, at: Location) -> dict[str, Any]:
        target = chain.target
        if slug == target.tool:
            return ask(f"What is {spell(at)} for {target.id}?")
        return ask(f"What is {spell(at)} for {slug}, on the way to {target.id}?")


def _require_hints_used(chain: _Chain, tools: list[Tool]) -> None:
    for name in chain.hints:
        users = chain.hinted.get(name, [])
        if not users:
            known = [key for t in tools for each in t.inputs for key in (each, f"{t.slug}.{each}")]
            raise TooldepsError(f"No step of this plan takes {name!r}.{did_you_mean(name, known)}")
        if len(users) > 1 and is_bare_key(name_words(name)):
            choices = " or ".join(f"{slug}.{name}" for slug in users)
            raise TooldepsError(f"Several lookups take {name!r}. Write {choices}.")
