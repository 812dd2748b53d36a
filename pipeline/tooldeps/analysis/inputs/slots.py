"""The single values that a call takes, those inside objects and arrays included."""

from collections import deque
from dataclasses import dataclass

from tooldeps.catalog import Tool
from tooldeps.schemas.paths import child_path
from tooldeps.schemas.shapes import Shape, Shapes

MAX_DEPTH = 3  # levels of objects below a top-level input
MAX_OBJECTS = 12  # objects read in one input, nearest first


@dataclass(slots=True)
class Slot:
    input: str  # the top-level input that holds it
    name: str
    shape: Shape  # of one element, where the value is an array
    description: str
    required: bool  # at every level from the top
    parent: str = ""  # the name of the object that holds it
    path: str | None = None  # JSONPath into the arguments; None at the top level


def input_slots(tool: Tool, shapes: Shapes) -> list[Slot]:
    slots = []
    required = set(tool.required)
    for name, schema in tool.inputs.items():
        shape, is_array = shapes.element(schema)
        if shape.is_scalar and shape.type != "boolean":
            description = shapes.of(schema).description or shape.description
            slots.append(Slot(name, name, shape, description, name in required))
        if shape.properties:
            path = child_path("$", name) + "[*]" * is_array
            slots += _nested_slots(name, shape, path, name in required, shapes)
    return slots


def _nested_slots(top: str, root: Shape, path: str, required: bool, shapes: Shapes) -> list[Slot]:
    """Follow required and only members to MAX_DEPTH, and optional ones for one level."""
    slots = []
    pending = deque([(top, root, path, required, 1)])
    for _ in range(MAX_OBJECTS):
        if not pending:
            break
        parent, holder, path, required, depth = pending.popleft()
        for name, schema in sorted(holder.properties.items()):
            if schema.get("readOnly") is True:
                continue
            shape, is_array = shapes.element(schema)
            inner = child_path(path, name) + "[*]" * is_array
            binding = required and name in holder.required
            if shape.is_scalar:
                description = shapes.of(schema).description or shape.description
                slots.append(Slot(top, name, shape, description, binding, parent, inner))
            elif (
                shape.properties
                and depth < MAX_DEPTH
                and (binding or (required and len(holder.properties) == 1))
            ):
                pending.append((name, shape, inner, required, depth + 1))
    return slots
