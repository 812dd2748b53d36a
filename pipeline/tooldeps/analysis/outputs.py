"""The key fields of a declared result: whose they are, and where they sit."""

from collections import deque
from dataclasses import dataclass
from enum import IntEnum

from tooldeps.analysis.actions import variants
from tooldeps.analysis.lexicon import ENVELOPES, ID_KEYS, KEYS, VIEW_NOUNS
from tooldeps.analysis.shapes import Shape, Shapes, child_path
from tooldeps.analysis.words import Phrase, terms
from tooldeps.model import Schema

MAX_DEPTH = 6  # levels of objects, envelopes included
MAX_RECORDS = 40  # objects read in one result, nearest first
_MAX_NESTING = 2  # levels read below the main records
_STATUS_FIELDS = frozenset({"error", "warning", "meta", "link", "pagination", "paging", "header"})


class Place(IntEnum):
    """How a field relates to what the tool returns, most telling first."""

    MAIN = 0  # the key of a returned record
    NESTED = 1  # the key of a record inside it
    FOREIGN = 2  # a field that points at another entity


@dataclass(frozen=True, slots=True)
class Field:
    label: Phrase  # the words of its own name
    entities: tuple[Phrase, ...]
    key: str  # empty where the field is named after the entity alone
    path: str
    many: bool
    place: Place
    depth: int
    inherits: bool  # whether it belongs to whatever the tool's name says it returns


@dataclass(frozen=True, slots=True)
class _Record:
    shape: Shape
    path: str
    many: bool
    label: Phrase
    nesting: int
    depth: int


def output_fields(schema: Schema, shapes: Shapes) -> tuple[Field, ...]:
    """Walk a result breadth first. Envelopes such as `data` do not count as nesting."""
    fields: list[Field] = []
    root, many = shapes.element(schema)
    pending = deque([_Record(root, "$[*]" if many else "$", many, (), 0, 0)])
    for _ in range(MAX_RECORDS):
        if not pending:
            break
        record = pending.popleft()
        entities = _entities(record)
        wraps = record.nesting == 0 and not _has_identity(record, entities)
        for name, member in sorted(record.shape.properties.items()):
            label = terms(name)
            if not label:
                continue
            shape, is_array = shapes.element(member)
            if shape.is_scalar:
                if shape.type != "boolean" and not shape.choices:
                    fields.append(_field(record, entities, name, is_array, wraps))
            elif shape.properties and label[-1] not in _STATUS_FIELDS - {"link"}:
                nesting = record.nesting + (not wraps)
                if nesting <= _MAX_NESTING and record.depth < MAX_DEPTH:
                    path = child_path(record.path, name) + "[*]" * is_array
                    if label[-1] in ENVELOPES and len(label) == 1 and record.label:
                        label = record.label if wraps else label
                    many = record.many or is_array
                    pending.append(_Record(shape, path, many, label, nesting, record.depth + 1))
    return tuple(fields)


def _entities(record: _Record) -> tuple[Phrase, ...]:
    names = [record.label, *(terms(name.rpartition(".")[2]) for name in record.shape.names[:2])]
    found = (phrase for name in names for phrase in variants(name))
    return tuple(dict.fromkeys(p for p in found if len(p) > 1 or p[0] not in _NO_ENTITY))


_NO_ENTITY = (ENVELOPES | VIEW_NOUNS) - {"document", "node", "record", "item", "entry", "model"}


def _has_identity(record: _Record, entities: tuple[Phrase, ...]) -> bool:
    heads = {entity[-1] for entity in entities}
    for name in record.shape.properties:
        label = terms(name)
        if label and label[-1] in KEYS:
            own = len(label) == 1 and (label[0] in ID_KEYS or label[0] in ("name", "key", "arn"))
            if own or (len(label) > 1 and label[-2] in heads):
                return True
    return False


def _field(
    record: _Record, entities: tuple[Phrase, ...], name: str, is_array: bool, wraps: bool
) -> Field:
    label = terms(name)
    path = child_path(record.path, name) + "[*]" * is_array
    many = record.many or is_array
    own = Place.NESTED if record.nesting else Place.MAIN
    if len(label) == 1 and label[0] in KEYS:
        return Field(label, entities, label[0], path, many, own, record.nesting, own is Place.MAIN)
    entity, key = (label[:-1], label[-1]) if label[-1] in KEYS else (label, "")
    if label[0] in ID_KEYS:
        entity, key = label[1:], label[0]
    is_own = any(entity[-1] == each[-1] for each in entities) or (wraps and is_array)
    place = own if is_own else Place.FOREIGN
    return Field(label, (entity,), key, path, many, place, record.nesting, False)
