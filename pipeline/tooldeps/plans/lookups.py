"""Adding a step to a plan, after the lookups that it lacks."""

import copy
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from tooldeps.catalog import Effect, Tool
from tooldeps.chains.demands import demands_of, is_bare_key, meanings_of
from tooldeps.chains.jobs import Job
from tooldeps.chains.needs import ChainStep, Needs, job_of, needs_of
from tooldeps.errors import TooldepsError, did_you_mean
from tooldeps.graph.model import Graph, Link, Node
from tooldeps.graph.names import name_words
from tooldeps.graph.selectors import leaves
from tooldeps.language.lexicon import SEARCH_TEXT
from tooldeps.plans.arguments import fit, tool_of, typed
from tooldeps.plans.bindings import FromStep, ask, binding_of
from tooldeps.plans.places import fill, holds, missing_in, place_of
from tooldeps.plans.plan import Step
from tooldeps.schemas.paths import Location, spell
from tooldeps.schemas.walk import schema_at, stated_types

# An input that this many reads require, such as a workspace, is the same all along a chain,
# whether the user states it or a tool looks it up.
_CARRYING_READS = 2
_SEARCH_TEXT = SEARCH_TEXT | {"text", "filter"}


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
    ids: dict[Job, str]  # job -> the step whose result stands for it
    hinted: dict[str, list[str]] = field(default_factory=dict)

    @property
    def job(self) -> Job:
        return job_of(self.needs.steps[-1])

    def step_for(self, link: Link) -> str | None:
        serving = (name for job, name in self.ids.items() if job.serves(link))
        return self.ids.get(Job.behind(link)) or next(serving, None)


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
        job = job_in(self.graph, step)
        step = self._with_ambiguous_asked(step, job)
        ids = self._results_at_hand(step, job)
        hints = hints or {}
        given = [name for name in step.arguments if not self._has_gaps(step, job, name)]
        include = [name for name in [*look_up, *each, *step.arguments] if name not in given]
        found = needs_of(self.graph, job, [*given, *hints], include=include, done=ids)
        chain = _Chain(step, found, each, hints, {}, ids)
        chain.shared = self._shared_arguments(chain)
        for lookup in found.steps[:-1]:
            self._insert(lookup, chain)
        arguments = self._bound(found.steps[-1], chain, {**chain.shared, **step.arguments}, include)
        after = dict.fromkeys([*step.after, *self._after(found.steps[-1], chain)])
        self.steps.append(step.model_copy(update={"arguments": arguments, "after": tuple(after)}))
        _require_hints_used(chain, [tool_of(self.graph, each.tool) for each in found.steps])

    def _with_ambiguous_asked(self, step: Step, job: Job) -> Step:
        """While the operation is open, no lookup is right for an id whose kind depends on it."""
        asked = {
            name: _question_for(step, (name,))
            for name in (() if job.key else self.graph.node(job.tool).required)
            if len({link.entity for link in job.links(self.graph, name) if link.when}) > 1
        }
        return step.model_copy(update={"arguments": asked | step.arguments}) if asked else step

    def _results_at_hand(self, step: Step, own: Job) -> dict[Job, str]:
        """By job, the earlier step to draw on: one that the plan names, or the only read left.

        What a write made is used only where the plan says so.
        """
        jobs = {each.id: job_in(self.graph, each) for each in self.steps if each.tool}
        calls = {each.id: each for each in self.steps if jobs.get(each.id, own) != own}
        named = {jobs[name]: name for name in step.parents if name in calls}
        self._parents |= {each.id: each.parents for each in self.steps[len(self._parents) :]}
        used = {parent for parents in self._parents.values() for parent in parents}
        rivals: set[str] = set()
        reads: defaultdict[Job, list[str]] = defaultdict(list)
        for name, each in calls.items():
            job = jobs[name]
            if named.get(job, name) != name or not rivals.isdisjoint(self._parents[name]):
                rivals.add(name)
            elif job.reads(self.graph) and not each.inserted:
                reads[job].append(name)
        return {job: ids[-1] for job, ids in reads.items() if used.issuperset(ids[:-1])} | named

    def _has_gaps(self, step: Step, job: Job, name: str) -> bool:
        """Whether a required object is given without the ids that go inside it."""
        value = step.arguments[name]
        if not isinstance(value, dict) or binding_of(value):
            return False
        places = [place_of(link) for link in job.links(self.graph, name) if link.input_path]
        if name in job.arguments:  # a wrapper, whose operation says what goes inside
            return not all(holds(step.arguments, place) for place in places)
        missing = set(missing_in(tool_of(self.graph, job.tool), value, (name,)))
        return any(place[:end] in missing for place in places for end in range(2, len(place) + 1))

    def _shared_arguments(self, chain: _Chain) -> dict[str, Any]:
        """What the target's lookups take too: ids and carried inputs, and never content."""
        job = chain.job
        arguments = dict(chain.target.arguments)
        for question in chain.needs.questions:
            if job_of(question) == job:
                arguments.setdefault(question.input, self._question(chain, job, (question.input,)))
        shared = self._carried | {
            name
            for demand in demands_of(self.graph, job)
            if demand.resolution != "user" and len(demand.inputs) == 1
            for name in demand.inputs
        }
        selectors = {name for each in self.graph.node(job.tool).operations for name in each.when}
        return {n: value for n, value in arguments.items() if n in shared and n not in selectors}

    @cached_property
    def _carried(self) -> set[str]:
        reads = [node for node in self.graph.nodes.values() if _can_read(node)]
        counts = Counter(entry.name for node in reads for entry in node.inputs if entry.required)
        common = {name: name_words(name) for name, n in counts.items() if n >= _CARRYING_READS}
        return {
            name
            for name, words in common.items()
            if not (is_bare_key(words) or words[-1] in _SEARCH_TEXT)
        }

    def _insert(self, lookup: ChainStep, chain: _Chain) -> None:
        tool = tool_of(self.graph, lookup.tool)
        job = job_of(lookup)
        arguments = {}
        for name in (name for name in tool.inputs if name not in lookup.with_arguments):
            hint = next((key for key in (f"{tool.slug}.{name}", name) if key in chain.hints), None)
            if hint is not None:
                arguments[name] = typed(chain.hints[hint], tool, name)
                chain.hinted.setdefault(hint, []).append(tool.slug)
            elif (shared := self._shared_name(chain, job, name)) is not None:
                arguments[name] = fit(chain.shared[shared], schema_at(tool, (name,)))
        step = Step(
            id=self.new_id(tool.slug),
            words=chain.target.words,
            task=f"Look up {self._purpose(job, chain)}",
            tool=tool.slug,
            arguments=self._bound(lookup, chain, arguments),
            after=tuple(dict.fromkeys([*chain.target.after, *self._after(lookup, chain)])),
            inserted=True,
        )
        chain.ids[job] = step.id
        self.steps.append(step)

    def _shared_name(self, chain: _Chain, job: Job, name: str) -> str | None:
        meanings = meanings_of([name], job.links(self.graph, name))
        is_needed = name in job.required(self.graph)
        # As an optional filter, the label that is to be added would hide the very record sought.
        for other in (each for each in chain.shared if is_needed or each in self._carried):
            if meanings & meanings_of([other], chain.job.links(self.graph, other)):
                return other
        return None

    @staticmethod
    def _purpose(job: Job, chain: _Chain) -> str:
        links = [k for step in chain.needs.steps for k in step.links if Job.behind(k) == job]
        uses = dict.fromkeys(f"{link.input} for {link.consumer}" for link in links)
        return ", ".join(uses) or f"what {chain.target.tool} builds on"

    @staticmethod
    def _after(step: ChainStep, chain: _Chain) -> list[str]:
        return [chain.ids[Job(order.before)] for order in step.after]

    def _bound(
        self,
        step: ChainStep,
        chain: _Chain,
        given: Mapping[str, Any],
        include: Collection[str] = (),
    ) -> dict[str, Any]:
        tool = tool_of(self.graph, step.tool)
        arguments = copy.deepcopy(dict(given))
        job = job_of(step)
        for place, value in leaves(step.with_arguments):
            fill(arguments, place, value)
        links = list(step.links)
        for name in step.have:
            if name not in arguments or name in step.with_arguments:
                links += job.links(self.graph, name)
        for link in links:
            if source := chain.step_for(link):
                at = place_of(link)
                each = job == chain.job and link.input in chain.each
                fill(arguments, at, source_of(source, link, tool, at, each))
        asked = [q.input for q in chain.needs.questions if job_of(q) == job]
        gaps: list[Location] = [(name,) for name in [*asked, *step.have, *include]]
        wrapped = (name for name in asked if name in step.with_arguments)
        gaps += [place_of(link) for name in wrapped for link in job.links(self.graph, name)]
        for at in [*gaps, *missing_in(tool, arguments)]:
            fill(arguments, at, self._question(chain, job, at))
        return arguments

    @staticmethod
    def _question(chain: _Chain, job: Job, at: Location) -> dict[str, Any]:
        if job == chain.job:
            return _question_for(chain.target, at)
        return ask(f"What is {spell(at)} for {job}, on the way to {chain.target.id}?")


def job_in(graph: Graph, step: Step) -> Job:
    return Job.of_call(graph.node(str(step.tool)), step.arguments)


def _question_for(step: Step, at: Location) -> dict[str, Any]:
    return ask(f"What is {spell(at)} for {step.id}?")


def _can_read(node: Node) -> bool:
    return node.read_only or any(each.effect is Effect.READ for each in node.operations)


def _require_hints_used(chain: _Chain, tools: list[Tool]) -> None:
    for name in chain.hints:
        users = chain.hinted.get(name, [])
        if not users:
            known = [key for t in tools for each in t.inputs for key in (each, f"{t.slug}.{each}")]
            raise TooldepsError(f"No step of this plan takes {name!r}.{did_you_mean(name, known)}")
        if len(users) > 1 and is_bare_key(name_words(name)):
            choices = " or ".join(f"{slug}.{name}" for slug in users)
            raise TooldepsError(f"Several lookups take {name!r}. Write {choices}.")
