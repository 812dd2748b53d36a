"""Places inside a call's arguments: where a link's value goes, and which are still empty."""

from dataclasses import replace
from typing import Any

from tooldeps.catalog import Schema, Tool
from tooldeps.graph.model import Link
from tooldeps.plans.bindings import binding_of
from tooldeps.schemas.keywords import ALTERNATIVES, allowed_values
from tooldeps.schemas.merge import MergedObject, merged
from tooldeps.schemas.paths import Location, steps
from tooldeps.schemas.walk import branches, schema_at


def place_of(link: Link) -> Location:
    """Where a link's value goes. A list on the way gets one item."""
    try:
        at = tuple(step if isinstance(step, str) else 0 for step in steps(link.input_path or "$"))
    except ValueError:
        at = ()
    return at if at[:1] == (link.input,) else (link.input,)


def fill(holder: Any, at: Location, value: Any) -> None:
    """Put a value at a location, unless something is already there."""
    key, rest = at[0], at[1:]
    fresh = value if not rest else [] if isinstance(rest[0], int) else {}
    if isinstance(key, int) and isinstance(holder, list):
        holder[:] = holder or [fresh]
        child = holder[min(key, len(holder) - 1)]
    elif isinstance(key, str) and isinstance(holder, dict):
        child = holder.setdefault(key, fresh)
    else:
        return
    if rest and not binding_of(child):
        fill(child, rest, value)


def holds(holder: Any, at: Location) -> bool:
    """Whether a location is filled, or lies inside a binding."""
    if not at or binding_of(holder):
        return True
    if isinstance(holder, list):
        return bool(holder) and holds(holder[0], at[1:])
    return isinstance(holder, dict) and at[0] in holder and holds(holder[at[0]], at[1:])


def missing_in(tool: Tool, value: Any, at: Location = ()) -> list[Location]:
    """The required properties that are absent, at any depth of the arguments."""
    if isinstance(value, list):
        return [gap for n, item in enumerate(value) for gap in missing_in(tool, item, (*at, n))]
    if not isinstance(value, dict) or (at and binding_of(value)):
        return []
    schema = schema_at(tool, at)
    if picked := _picked_branch(schema, value):
        narrowed = replace(tool, input_schema=picked)
        return [(*at, *gap) for gap in _gaps(narrowed, picked, value, ())]
    return _gaps(tool, schema, value, at)


def _picked_branch(schema: Schema, value: dict[str, Any]) -> Schema | None:
    """The one form of a union that a selector in the value picks."""
    definitions = schema.get("$defs", {})

    def fits(form: Schema) -> bool:
        fields = form.get("properties", {})
        allowed = {name: allowed_values(fields[name]) for name in value.keys() & fields.keys()}
        fitting = [
            value[name] in values
            for name, values in allowed.items()
            if values and not binding_of(value[name])
        ]
        return bool(fitting) and all(fitting)

    parts = branches(schema, through=("allOf",))
    options = (each for part in parts for key in ALTERNATIVES for each in part.get(key, ()))
    forms = (merged(each, definitions) for each in options if isinstance(each, dict))
    found = list(filter(fits, forms))
    return found[0] if len(found) == 1 and "properties" not in schema else None


def _gaps(tool: Tool, schema: Schema, value: dict[str, Any], at: Location) -> list[Location]:
    required = MergedObject(schema, tool.definitions).schema["required"]
    gaps: list[Location] = [(*at, name) for name in required if name not in value]
    return gaps + [gap for key, item in value.items() for gap in missing_in(tool, item, (*at, key))]
