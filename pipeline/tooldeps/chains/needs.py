"""What to call before a tool, in order, and what to ask the user."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from tooldeps.catalog import Effect, Resolution
from tooldeps.chains.cheapest import ChainCall, cheapest_chain
from tooldeps.chains.demands import Demand, as_names
from tooldeps.chains.jobs import Job, chosen_job, jobs_of
from tooldeps.errors import TooldepsError, did_you_mean
from tooldeps.graph.model import Graph, Link, Ordering, Selector


@dataclass(frozen=True, slots=True)
class ChainStep:
    """One call of a chain."""

    tool: str
    effect: Effect
    links: tuple[Link, ...] = ()  # the values that earlier steps feed into this one
    after: tuple[Ordering, ...] = ()  # earlier steps that pass no value
    have: tuple[str, ...] = ()  # the inputs that values at hand fill
    optional: bool = False  # it only finds what the user may already know
    with_arguments: Mapping[str, Any] = field(default_factory=dict, hash=False)  # its operation

    @property
    def writes(self) -> bool:
        return self.effect is not Effect.READ

    def to_dict(self) -> dict[str, Any]:
        return {
            "tool": self.tool,
            **_with(self.with_arguments),
            "effect": self.effect.value,
            "writes": self.writes,
            "optional": self.optional,
            "inputs": [_link_record(link) for link in self.links],
            "after": [{"tool": order.before, "reason": order.reason} for order in self.after],
            "have": list(self.have),
        }


@dataclass(frozen=True, slots=True)
class UserValue:
    """A value to get from the user. Any one of `alternatives` would do instead of `input`."""

    tool: str
    input: str
    resolution: Resolution
    reason: str
    alternatives: tuple[str, ...] = ()
    producers: tuple[str, ...] = ()  # tools that yield it, should the user not know
    with_arguments: Mapping[str, Any] = field(default_factory=dict, hash=False)  # as on its step

    def to_dict(self) -> dict[str, Any]:
        return {
            "tool": self.tool,
            **_with(self.with_arguments),
            "input": self.input,
            "resolution": self.resolution,
            "reason": self.reason,
            "alternatives": list(self.alternatives),
            "producers": list(self.producers),
        }


@dataclass(frozen=True, slots=True)
class Needs:
    steps: tuple[ChainStep, ...]  # in call order, the target last
    questions: tuple[UserValue, ...]
    unused: tuple[str, ...] = ()  # names in `have` that no tool on the way takes
    operations: tuple[Selector, ...] = field(default=(), hash=False)  # if none was chosen

    @property
    def ask(self) -> tuple[str, ...]:
        """The names of the inputs to ask for, each once."""
        return tuple(dict.fromkeys(question.input for question in self.questions))

    @property
    def warnings(self) -> tuple[str, ...]:
        writes = [
            f"{job_of(step)} is not a lookup: {describe_effect(step.effect)}."
            for step in self.steps[:-1]
            if step.writes
        ]
        unused = [f"No tool on the way takes {name!r}." for name in self.unused]
        return (*writes, *unused)

    def to_dict(self) -> dict[str, Any]:
        return {
            "steps": [step.to_dict() for step in self.steps],
            "ask": list(self.ask),
            "questions": [question.to_dict() for question in self.questions],
            "warnings": list(self.warnings),
            **({"operations": list(self.operations)} if self.operations else {}),
        }


def needs(
    graph: Graph,
    tool: str,
    have: Iterable[str] = (),
    *,
    include: Iterable[str] = (),
    with_arguments: Mapping[str, Any] | None = None,
) -> Needs:
    """Return the cheapest chain of calls that ends in `tool`, read-only where there is one.

    `have` names the values at hand, in any naming habit, or tools that have already run.
    `include` names optional inputs of `tool` to find values for as well.
    `with_arguments` picks one of the tool's operations, as `{"action": "cancel"}` does.
    """
    tool = graph.names.require(tool, typed=True)
    job, given = chosen_job(graph.nodes[tool], with_arguments or {})
    return needs_of(graph, job, [*as_names(have), *given], include=as_names(include))


def needs_of(
    graph: Graph,
    job: Job,
    have: Sequence[str] = (),
    *,
    include: Sequence[str] = (),
    done: Collection[Job] = (),
) -> Needs:
    node = graph.nodes[job.tool]
    inputs = [entry.name for entry in node.inputs]
    for name in include:
        if name not in inputs:
            raise TooldepsError(f"{job.tool} has no input {name!r}.{did_you_mean(name, inputs)}")
    calls, unused = cheapest_chain(graph, job, have, include=include, done=done)
    essential = _essential(calls)
    steps = tuple(
        ChainStep(
            call.tool,
            call.job.effect(graph),
            links=tuple(link for _, link in call.fed),
            after=tuple(call.after),
            have=tuple(dict.fromkeys(call.have)),
            optional=call.job not in essential,
            with_arguments=call.job.arguments,
        )
        for call in calls
    )
    questions = dict.fromkeys(_question(graph, demand) for call in calls for demand in call.asked)
    open_choice = () if job.key else tuple(each.when for each in node.operations)
    return Needs(steps, tuple(questions), unused, open_choice)


def prerequisites(graph: Graph, slug: str) -> list[str]:
    """The tools on the chains of all of a tool's operations, in call order, and then the tool."""
    found: dict[str, None] = {}
    for job in jobs_of(graph.nodes[slug]):
        calls, _ = cheapest_chain(graph, job, present=found)
        found |= dict.fromkeys(call.tool for call in calls if call.tool != slug)
    return [*found, slug]


def job_of(entry: ChainStep | UserValue) -> Job:
    return Job.of(entry.tool, entry.with_arguments)


def describe_effect(effect: Effect) -> str:
    if effect is Effect.UNKNOWN:
        return "its effect is unknown, so it may write"
    return "it only reads" if effect is Effect.READ else f"it {effect.value}s something"


def _essential(calls: list[ChainCall]) -> set[Job]:
    """The steps that stay even if the user knows every value that a person can know."""
    essential = {calls[-1].job}
    for call in reversed(calls):
        if call.job in essential:
            essential.update(Job(order.before) for order in call.after)
            essential.update(
                Job.behind(link) for demand, link in call.fed if demand.resolution == "tool"
            )
    return essential


def _question(graph: Graph, demand: Demand) -> UserValue:
    reason = demand.reason
    if demand.links and demand.resolution == "tool":
        reason = "the tools that yield it need a value that only they, or this call, can give"
    elif demand.links:
        reason = "the user may know it, and no short read-only chain finds it"
    job, (name, *alternatives) = demand.job, demand.inputs
    producers = dict.fromkeys(link.producer for link in job.links(graph, name))
    return UserValue(
        job.tool,
        name,
        demand.resolution,
        reason,
        tuple(alternatives),
        tuple(producers),
        job.arguments,
    )


def _with(arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {"with": dict(arguments)} if arguments else {}


def _link_record(link: Link) -> dict[str, Any]:
    record = {
        "input": link.input,
        "from": link.producer,
        "with": link.with_arguments or None,
        "when": link.when or None,
        "confidence": link.confidence,
        "probability": link.probability,
        "reason": link.reason,
        "inputPath": link.input_path,
        "outputPath": link.output_path,
        "otherPaths": list(link.other_paths) or None,
    }
    return {key: value for key, value in record.items() if value is not None}
