"""Completing steps from the graph: insert the missing lookups and bind every input."""

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import ValidationError
from pydantic_core import to_jsonable_python

from tooldeps.errors import TooldepsError
from tooldeps.graph.model import Graph
from tooldeps.plans.arguments import tool_of, typed
from tooldeps.plans.checks import check_plan, takes
from tooldeps.plans.conditions import with_conditions
from tooldeps.plans.lookups import PlanBuilder
from tooldeps.plans.plan import Plan, Step
from tooldeps.storage.records import faults_of


def plan_tool(
    graph: Graph,
    tool: str,
    *,
    arguments: Mapping[str, Any] | None = None,
    look_up: Iterable[str] = (),
    each: Iterable[str] = (),
    where: Mapping[str, Any] | None = None,
) -> Plan:
    """Plan a call of `tool`, after the lookups that it needs, with no model.

    An argument that `tool` does not take goes to the lookups that do; `TOOL.input` names one.
    `look_up` names optional inputs to find values for. `each` names inputs for which every
    value found is used, rather than one chosen. `where` keeps the records whose field has a value;
    `TOOL.field` is for one lookup.
    """
    target = tool_of(graph, tool)
    given = {name.removeprefix(f"{tool}."): value for name, value in (arguments or {}).items()}
    own = {n: typed(v, target, n) for n, v in given.items() if takes(target, n)}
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
    return with_conditions(plan, where or {})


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
