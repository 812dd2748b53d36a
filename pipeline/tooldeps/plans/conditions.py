"""Putting conditions on the records that a plan's lookups find."""

from collections.abc import Mapping
from typing import Any

from pydantic_core import to_jsonable_python

from tooldeps.errors import TooldepsError
from tooldeps.plans.plan import Plan


def with_conditions(plan: Plan, where: Mapping[str, Any]) -> Plan:
    """`LOOKUP.field` names a step or its tool. Any other name waits for the real records."""
    if not where:
        return plan
    feeding = {source.step for step in plan.steps for source in step.sources}
    lookups = [step for step in plan.steps if step.id in feeding]
    if not lookups:
        raise TooldepsError("This plan looks nothing up, so --where has no records to choose from.")
    own = {step.id: dict(step.where) for step in plan.steps}
    shared = dict(plan.where)
    for name, value in to_jsonable_python(dict(where)).items():
        named = {
            step.id: name.removeprefix(f"{prefix}.")
            for step in lookups
            for prefix in (step.tool, step.id)
            if name.startswith(f"{prefix}.")
        }
        if not all(map(str.strip, [name, *named.values()])):
            raise TooldepsError("--where: write it as FIELD=VALUE.")
        for step_id, field in named.items():
            own[step_id][field] = value
        if not named:
            shared[name] = value
    steps = [step.model_copy(update={"where": own[step.id]}) for step in plan.steps]
    return Plan.from_dict({**dict(plan), "steps": steps, "where": shared})
