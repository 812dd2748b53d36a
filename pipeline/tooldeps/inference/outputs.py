"""The key fields of a declared result: whose they are, and where they sit."""

from collections import deque
from typing import NamedTuple

from tooldeps.catalog import Schema
from tooldeps.language.lexicon import ENVELOPES, ID_KEYS, KEYS, VIEW_NOUNS
from tooldeps.language.words import Phrase, terms, variants
from tooldeps.schemas.paths import child_path
from tooldeps.schemas.shapes import Shape, Shapes

MAX_DEPTH = 6  # levels of objects, envelopes included
MAX_RECORDS = 40  # objects read in one result, nearest first
_MAX_NESTING = 2  # levels read below the main records
_STATUS_FIELDS = frozenset({"error", "warning", "meta", "pagination", "paging", "header"})

_NO_ENTITY = (ENVELOPES | VIEW_NOUNS) - {"document", "node", "record", "item", "entry", "model"}


class Field(NamedTuple):
    label: Phrase  # the words of its own name
    entities: tuple[Phrase, ...]
    key: str  # empty where the field is named after the entity alone
    path: str
    many: bool
    is_main: bool  # the key of a returned record, and not of one inside it or that it points at
    depth: int
    type: str = "any"
    holder: Phrase = ()  # the name of the record that it is in
    assumed: bool = False  # the `id` of a record whose fields are not declared
    of: frozenset[str] = frozenset()  # the nouns that name its record


class _Record(NamedTuple):
    shape: Shape
    path: str
    many: bool
    label: Phrase
    nesting: int
    depth: int
    listed: bool = False  # whether it is an element of an array


class Output(NamedTuple):
    fields: tuple[Field, ...] = ()
    complete: bool = False  # whether a field that is not here is surely not returned


def read_output(schema: Schema, shapes: Shapes) -> Output:
    """Walk a result breadth first. Envelopes such as `data` do not count as nesting."""
    fields: list[Field] = []
    complete = True
    root, many = _element(schema, shapes)
    top = _Record(root, "$[*]" if many else "$", many, (), 0, 0, many)
    if many and not root.properties:
        return Output((_bare(top),))
    pending = deque([top])
    for _ in range(MAX_RECORDS):
        if not pending:
            break
        record = pending.popleft()
        entities = _entities(record) if record.label or record.shape.names else ()
        wraps = record.nesting == 0 and not _has_identity(record, entities)
        if wraps and record.listed and record.shape.values is not None:  # it says it has more
            fields.append(_bare(record))
        for name, member in sorted(record.shape.properties.items()):
            label = terms(name)
            if not label or label[-1] in _STATUS_FIELDS:
                continue
            shape, is_array = _element(member, shapes)
            envelope = wraps and len(label) == 1 and label[0] in ENVELOPES
            # An element of a list is a record in its own right, even with no key.
            child = _child(record, name, shape, is_array, envelope or (wraps and not record.listed))
            if is_array and envelope and child and not shape.properties:
                fields.append(_bare(child))
                complete = complete and shape.type in ("string", "integer")
            elif shape.is_scalar and (shape.type != "any" or label[-1] in KEYS):
                if shape.type != "boolean" and not shape.choices:
                    fields.append(_field(record, entities, name, shape, is_array, wraps))
            elif not shape.properties:
                complete = complete and not (wraps or (is_array and not record.nesting))
                if is_array and child and shape.type == "object":
                    fields.append(_bare(child))
            elif child:
                pending.append(child)
    return Output(tuple(fields), complete and any(f.key and not f.assumed for f in fields))


def _element(schema: Schema, shapes: Shapes) -> tuple[Shape, bool]:
    """A map of records is read as a list of them; `[*]` selects from both."""
    shape, many = shapes.element(schema)
    if not (many or shape.properties) and shapes.of(shape.values).properties:
        return shapes.of(shape.values), True
    return shape, many


def _bare(record: _Record) -> Field:
    """The key of a list with no declared fields: each value itself, or else each record's `id`."""
    assumed = record.shape.type not in ("string", "integer", "number")
    return Field(
        label=("id",) if assumed else (),
        entities=_entities(record),
        key="id" if assumed else "",
        path=child_path(record.path, "id") if assumed else record.path,
        many=True,
        is_main=not record.nesting,
        depth=record.nesting,
        type="any" if assumed else record.shape.type,
        assumed=assumed,
        of=_heads(_entities(record)),
    )


def _child(record: _Record, name: str, shape: Shape, is_array: bool, wraps: bool) -> _Record | None:
    nesting = record.nesting + (not wraps)
    if nesting > _MAX_NESTING or record.depth >= MAX_DEPTH:
        return None
    label = terms(name)
    if wraps and len(label) == 1 and label[0] in ENVELOPES:
        label = record.label or label
    path = child_path(record.path, name) + "[*]" * is_array
    return _Record(shape, path, record.many or is_array, label, nesting, record.depth + 1, is_array)


def _entities(record: _Record) -> tuple[Phrase, ...]:
    names = [record.label, *(terms(name.rpartition(".")[2]) for name in record.shape.names[:2])]
    found = (phrase for name in names for phrase in variants(name))
    return tuple(dict.fromkeys(p for p in found if len(p) > 1 or p[0] not in _NO_ENTITY))


def _heads(entities: tuple[Phrase, ...]) -> frozenset[str]:
    return frozenset(entity[-1] for entity in entities)


def _has_identity(record: _Record, entities: tuple[Phrase, ...]) -> bool:
    heads = _heads(entities)
    for name in record.shape.properties:
        label = terms(name)
        if label and label[-1] in KEYS:
            own = len(label) == 1 and (label[0] in ID_KEYS or label[0] in ("name", "key", "arn"))
            if own or (len(label) > 1 and label[-2] in heads):
                return True
    return False


def _field(
    record: _Record,
    entities: tuple[Phrase, ...],
    name: str,
    shape: Shape,
    is_array: bool,
    wraps: bool,
) -> Field:
    label, heads = terms(name), _heads(entities)
    entity, key = (label[:-1], label[-1]) if label[-1] in KEYS else (label, "")
    if label[0] in ID_KEYS:
        entity, key = label[1:], label[0]
    is_own = not entity or entity[-1] in heads or (wraps and is_array)
    return Field(
        label=label,
        entities=(entity,) if entity else entities,
        key=key,
        path=child_path(record.path, name) + "[*]" * is_array,
        many=record.many or is_array,
        is_main=is_own and not record.nesting,
        depth=record.nesting,
        type=shape.type,
        holder=record.label,
        of=heads,
    )
