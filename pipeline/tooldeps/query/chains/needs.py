"""What to call before a tool, in order, and what to ask the user."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

from tooldeps.catalog import Effect, Resolution
from tooldeps.errors import TooldepsError, did_you_mean
from tooldeps.graph.model import Graph, Link, Ordering
from tooldeps.query.chains.cheapest import ChainCall, cheapest_chain
from tooldeps.query.chains.demands import Demand, as_names


@dataclass(frozen=True, slots=True)
class ChainStep:
    """One call of a chain."""

    tool: str
    effect: Effect
    links: tuple[Link, ...] = ()  # the values that earlier steps feed into this one
    after: tuple[Ordering, ...] = ()  # earlier steps that pass no value
    have: tuple[str, ...] = ()  # the inputs that values at hand fill
    optional: bool = False  # it only finds what the user may already know

    @property
    def writes(self) -> bool:
        return self.effect is not Effect.READ

    def to_dict(self) -> dict[str, Any]:
        return {
            "tool": self.tool,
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

    def to_dict(self) -> dict[str, Any]:
        lists = {"alternatives": list(self.alternatives), "producers": list(self.producers)}
        return asdict(self) | lists


@dataclass(frozen=True, slots=True)
class Needs:
    steps: tuple[ChainStep, ...]  # in call order, the target last
    questions: tuple[UserValue, ...]
    unused: tuple[str, ...] = ()  # names in `have` that no tool on the way takes

    @property
    def ask(self) -> tuple[str, ...]:
        """The names of the inputs to ask for, each once."""
        return tuple(dict.fromkeys(question.input for question in self.questions))

    @property
    def warnings(self) -> tuple[str, ...]:
        writes = [
            f"{step.tool} is not a lookup: {describe_effect(step.effect)}."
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
        }


def needs(
    graph: Graph, tool: str, have: Iterable[str] = (), *, include: Iterable[str] = ()
) -> Needs:
    """Return the cheapest chain of calls that ends in `tool`, read-only where there is one.

    `have` names the values at hand, in any naming habit, or tools that have already run.
    `include` names optional inputs of `tool` to find values for as well.
    """
    tool = graph.names.require(tool, typed=True)
    inputs = [entry.name for entry in graph.nodes[tool].inputs]
    wanted = as_names(include)
    for name in wanted:
        if name not in inputs:
            raise TooldepsError(f"{tool} has no input {name!r}.{did_you_mean(name, inputs)}")
    calls, unused = cheapest_chain(graph, tool, as_names(have), include=wanted)
    essential = _essential(calls)
    steps = tuple(
        ChainStep(
            call.tool,
            graph.nodes[call.tool].effect,
            links=tuple(link for _, link in call.fed),
            after=tuple(call.after),
            have=tuple(dict.fromkeys(call.have)),
            optional=call.tool not in essential,
        )
        for call in calls
    )
    questions = dict.fromkeys(_question(graph, demand) for call in calls for demand in call.asked)
    return Needs(steps, tuple(questions), unused)


def describe_effect(effect: Effect) -> str:
    if effect is Effect.UNKNOWN:
        return "its effect is unknown, so it may write"
    return "it only reads" if effect is Effect.READ else f"it {effect.value}s something"


def _essential(calls: list[ChainCall]) -> set[str]:
    """The steps that stay even if the user knows every value that a person can know."""
    essential = {calls[-1].tool}
    for call in reversed(calls):
        if call.tool in essential:
            essential.update(order.before for order in call.after)
            essential.update(
                link.producer for demand, link in call.fed if demand.resolution == "tool"
            )
    return essential


def _question(graph: Graph, demand: Demand) -> UserValue:
    reason = demand.reason
    if demand.links and demand.resolution == "tool":
        reason = "the tools that yield it need a value that only they, or this call, can give"
    elif demand.links:
        reason = "the user may know it, and no short read-only chain finds it"
    name, *alternatives = demand.inputs
    producers = dict.fromkeys(link.producer for link in graph.links_into(demand.tool, name))
    return UserValue(
        demand.tool, name, demand.resolution, reason, tuple(alternatives), tuple(producers)
    )


def _link_record(link: Link) -> dict[str, Any]:
    record = {
        "input": link.input,
        "from": link.producer,
        "confidence": link.confidence,
        "reason": link.reason,
        "inputPath": link.input_path,
        "outputPath": link.output_path,
    }
    return {key: value for key, value in record.items() if value is not None}
