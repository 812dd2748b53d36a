"""Checking a plan against a graph, before anything runs."""

from collections.abc import Iterator

from tooldeps.catalog import Tool
from tooldeps.errors import TooldepsError, did_you_mean
from tooldeps.graph.model import Graph
from tooldeps.plans.arguments import tool_of
from tooldeps.plans.bindings import bindings_in
from tooldeps.plans.places import missing_in
from tooldeps.plans.plan import Plan, Step
from tooldeps.schemas.validator import fault_in
from tooldeps.schemas.walk import schema_at

_MOST_FAULTS = 20


def check_plan(plan: Plan, graph: Graph, *, complete: bool = True) -> None:
    """Refuse unknown tools and inputs, literals of the wrong type and missing inputs."""
    faults = [
        f"step {step.id!r}: {fault}"
        for step in plan.steps
        for fault in step_faults(step, graph, complete=complete)
    ]
    if faults:
        raise TooldepsError("\n  ".join(["The plan cannot run:", *faults[:_MOST_FAULTS]]))


def step_faults(step: Step, graph: Graph, *, complete: bool) -> Iterator[str]:
    if step.tool is None:
        return
    if step.tool not in graph.nodes:
        yield f"no tool is named {step.tool!r}.{did_you_mean(step.tool, graph.nodes)}"
        return
    tool = tool_of(graph, step.tool)
    bound = {at[0] for at, _ in bindings_in(step.arguments)}
    for name, value in step.arguments.items():
        if not takes(tool, name):
            yield f"{tool.slug} has no input {name!r}.{did_you_mean(name, tool.inputs)}"
        elif name not in bound and (fault := _fault(tool, name, value, complete)):
            yield f"{name}: {fault}"
    missing = [name for name in tool.required if name not in step.arguments]
    if complete and missing:
        yield (
            f"{tool.slug} lacks {', '.join(missing)}. "
            "`tooldeps plan --load FILE` adds what is missing."
        )


def _fault(tool: Tool, name: str, value: object, complete: bool) -> str | None:
    # Until it is completed, an object may be left open for the lookups that go inside it.
    is_open = not complete and missing_in(tool, value, (name,))
    return None if is_open else fault_in(value, schema_at(tool, (name,)))


def takes(tool: Tool, name: str) -> bool:
    return name in tool.inputs or tool.input_schema.get("additionalProperties", False) is not False
