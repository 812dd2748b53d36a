"""The single values that a call takes, those inside objects and arrays included."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass

from tooldeps.catalog import Tool
from tooldeps.language.entries import documented
from tooldeps.language.lexicon import ID_KEYS, WRAPPER_NOUNS
from tooldeps.language.words import Phrase, terms
from tooldeps.schemas.paths import child_path
from tooldeps.schemas.shapes import Shape, Shapes

MAX_DEPTH = 3  # levels of objects below a top-level input
_MAX_WRAPPERS = 2
MAX_OBJECTS = 12  # objects read in one input, nearest first


@dataclass(slots=True)
class Parameter:
    input: str  # the top-level input that holds it
    name: str
    words: Phrase  # of its name
    shape: Shape  # of one element, where the value is an array
    description: str
    required: bool  # at every level from the top
    many: bool = False
    parent: str = ""  # the name of the object that holds it, unless that is a mere wrapper
    path: str | None = None  # JSONPath into the arguments; None at the top level
    borrowed: bool = False  # whether its description is that of its namesakes in other tools


def member_slot(tool: Tool, holder: Parameter | None, name: str, shapes: Shapes) -> Parameter:
    """One member of an object input, or with no `holder` one of the tool's own inputs."""
    schema = (holder.shape.properties if holder else tool.inputs)[name]
    shape, many = shapes.element(schema)
    words, text = terms(name), shapes.of(schema).description or shape.description
    if holder is None:
        return Parameter(name, name, words, shape, text, name in tool.required, many)
    above = holder.path or child_path("$", holder.name) + "[*]" * holder.many
    required = holder.required and name in holder.shape.required
    path = child_path(above, name) + "[*]" * many
    return Parameter(holder.input, name, words, shape, text, required, many, holder.name, path)


def input_slots(tool: Tool, shapes: Shapes, usual: Mapping[str, str]) -> list[Parameter]:
    """`usual` holds what the toolkit's other tools say of each input name."""
    slots = []
    pending = deque((member_slot(tool, None, name, shapes), 0) for name in tool.inputs)
    while pending:
        slot, depth = pending.popleft()
        if depth < _MAX_WRAPPERS and _is_wrapper(tool, slot):
            slot.required = slot.required or len(tool.inputs) == 1
            for name, schema in sorted(slot.shape.properties.items()):
                if schema.get("readOnly") is not True:
                    member = member_slot(tool, slot, name, shapes)
                    member.parent = ""
                    pending.append((member, depth + 1))
        elif slot.shape.type != "boolean":
            slots.append(slot)
            slots += _nested_slots(tool, slot, shapes) if slot.shape.properties else ()
    for slot in slots:
        if not (slot.description or slot.parent):
            slot.description = documented(tool.description).get(slot.name, "")
            slot.borrowed = not slot.description and slot.name in usual
            slot.description = slot.description or usual.get(slot.name, "")
    return slots


def _is_wrapper(tool: Tool, slot: Parameter) -> bool:
    if slot.many or slot.shape.is_scalar or not slot.shape.properties:
        return False
    alone = len(tool.inputs) == 1 and not slot.path and not tool.method
    return alone or not WRAPPER_NOUNS.isdisjoint(slot.words[-1:])


def _required_ids(holder: Parameter) -> list[str]:
    shape = holder.shape
    names = (name for name in sorted(shape.required) if name in shape.properties)
    return [name for name in names if terms(name)[1:] and terms(name)[-1] in ID_KEYS]


def _nested_slots(tool: Tool, top: Parameter, shapes: Shapes) -> list[Parameter]:
    """Follow required and only members to MAX_DEPTH, and optional ones as far as their ids."""
    slots = []
    pending = deque([(top, top.required, 1)])
    for _ in range(MAX_OBJECTS):
        if not pending:
            break
        holder, needed, depth = pending.popleft()
        members = holder.shape.properties
        for name, schema in sorted(members.items()):
            if schema.get("readOnly") is True:
                continue
            slot = member_slot(tool, holder, name, shapes)
            if slot.shape.is_scalar:
                slots.append(slot)
            elif depth < MAX_DEPTH and (slot.required or (needed and len(members) == 1)):
                slot.required = needed
                pending.append((slot, needed, depth + 1))
            elif depth < MAX_DEPTH - 1:
                slots += (member_slot(tool, slot, key, shapes) for key in _required_ids(slot))
    return slots
