"""Finding a binding's value in the result that a tool really returned."""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import accumulate, islice
from operator import getitem
from typing import Any

from tooldeps.graph.names import name_words
from tooldeps.language.lexicon import ENVELOPES
from tooldeps.language.words import Phrase
from tooldeps.plans.bindings import FromStep
from tooldeps.results.field_match import SAME_FORM, Wanted, field_cost
from tooldeps.results.same_record import item_of
from tooldeps.results.values import could_be_key, leaves, walk
from tooldeps.schemas.paths import Location, is_selective, select

_WRAPPERS = ENVELOPES | {"page", "search"}  # as in `search_results`
_THINGS = {("document",), ("collection",), ("page",)}  # no envelopes within a record
_PLAIN_NAMES = frozenset({(), ("data",), ("result",)})
_LABEL_FIELDS = 5
_LABEL_VALUE = 60
_MOST_READ = 500  # fields of one record
_TELLING = re.compile(
    "name|title|subject|summary|label|email|^login|description|text", re.IGNORECASE
)
NAMING = re.compile(r"\w*name|title|subject|summary|e?mail(_?address)?|login", re.IGNORECASE)


@dataclass(frozen=True)
class Match:
    value: Any
    location: Location
    result: Any
    doubtful: bool = False  # it has the right form, but nothing says it is of the right entity

    @cached_property
    def records(self) -> list[dict[str, Any]]:
        """The objects that hold the value, the nearest first."""
        holders = accumulate(self.location, getitem, initial=self.result)
        return [holder for holder in reversed(list(holders)) if isinstance(holder, dict)]

    @property
    def item_at(self) -> Location:
        return item_of(self.location)

    @property
    def item(self) -> Any:
        return reduce(getitem, self.item_at, self.result)

    @property
    def label(self) -> str:
        """The fields by which a person knows its record, such as a name or a member's address."""
        if not self.location or not isinstance(self.location[-1], str):
            return ""
        is_named = isinstance(self.item, dict) and any(
            isinstance(value, str) and NAMING.fullmatch(key) for key, value in self.item.items()
        )
        fields = [
            (".".join(map(str, at)), " ".join(str(value).split())[:_LABEL_VALUE])
            for at, value in islice(leaves(self.item), _MOST_READ)
            if isinstance(value, str | int | float)
            and value != ""
            and (*self.item_at, *at) != self.location
            and (len(at) == 1 or _is_a_name(at, is_named=is_named))
        ]
        fields.sort(key=lambda field: (not _TELLING.search(field[0]), "." in field[0]))
        return ", ".join(f"{name}: {text}" for name, text in fields[:_LABEL_FIELDS])


def _is_a_name(at: Location, *, is_named: bool) -> bool:
    """A record with no plain name may have one in parts, as at `name[0].family`."""
    if len(at) <= 3 and all(isinstance(key, str) for key in at) and NAMING.fullmatch(str(at[-1])):
        return True
    is_part = at[-1] not in ("id", "type") and any(NAMING.fullmatch(str(key)) for key in at[:-1])
    return is_part and not is_named and len(at) <= 5


def find(source: FromStep, input_name: str, result: Any, producer: str) -> list[Match] | None:
    """Return the matches, or None where the result holds something but not in a known place."""
    if source.path is not None:
        nodes = select(source.path, result)
        # A declared path can miss because the result has another shape than was declared.
        if nodes or source.entity is None or is_selective(source.path) or _is_empty(result):
            return [Match(value, at, result) for at, value in nodes if value is not None]
    matches = _by_entity(source, input_name, result, producer)
    return matches if matches or _is_empty(result) else None


def _is_empty(result: Any) -> bool:
    """Whether a result has no records: nothing at all, or empty lists beside no id."""
    if isinstance(result, dict):
        result = result.get("data", result.get("result", result))
    lists = [value for _, value in walk(result) if isinstance(value, list)]
    has_id = any(field.name == ("id",) for field in _fields(result))
    return result in (None, {}, "") or (bool(lists) and not any(lists) and not has_id)


@dataclass(frozen=True, slots=True)
class _Field:
    """A scalar in a result, with its name and those of the objects around it."""

    value: str | int | float
    location: Location
    name: Phrase
    owners: tuple[Phrase, ...]  # outermost first, without envelopes


def _fields(result: Any, nouns: Set[Phrase] = frozenset()) -> Iterator[_Field]:
    """`nouns` name the wanted entity: to one who seeks a document, `documents` is no envelope."""
    scalars = [(at, value) for at, value in walk(result) if could_be_key(value)]
    records = {at[:-1] for at, _ in scalars if at[-1:] == ("id",)}

    def wraps(at: Location, name: Phrase) -> bool:
        is_related = name in _THINGS and at[:-1] in records
        return _WRAPPERS.issuperset(name) and name not in nouns and not is_related

    for at, value in scalars:
        names = [(at[:n], name_words(key)) for n, key in enumerate(at, 1) if isinstance(key, str)]
        owners = tuple(name for place, name in names[:-1] if not wraps(place, name))
        yield _Field(value, at, names[-1][1] if names else (), owners)


def _by_entity(source: FromStep, input_name: str, result: Any, producer: str) -> list[Match]:
    """The field that fits best, in each record that has it."""
    name = name_words(input_name)
    key = name_words(source.key) if source.key else name[-1:]
    entity = name_words(source.entity) if source.entity else name[: -len(key)]
    nouns = {entity, entity[-1:]} - {()}
    wanted = Wanted(name, frozenset(entity[-1:]), key[-1:])
    subject = set(name_words(producer))
    fields = list(_fields(result, nouns))
    costs = []
    for each in fields:
        is_main = all(owner[-1] in subject for owner in each.owners)
        is_named = bool(nouns & set(each.owners[-1:]))
        is_own = is_named or (is_main and (not entity or entity[-1] in subject))
        cost = field_cost(wanted, each.name, is_own=is_own) if each.name else None
        if cost is not None and cost < SAME_FORM:
            costs.append((len(each.owners) - is_named + cost / 10 - 0.01 * is_named, each))
    if chosen := _cheapest(costs) or [each for each in fields if _is_bare(each, source, nouns)]:
        return [Match(f.value, f.location, result) for f in chosen]
    # It has the right form, but nothing says that it is of the right entity.
    keys = [f for f in fields if f.name == key and all(o[-1] in subject for o in f.owners)]
    chosen = _cheapest([(len(each.owners), each) for each in keys])
    return [Match(f.value, f.location, result, doubtful=True) for f in chosen]


def _is_bare(field: _Field, source: FromStep, nouns: set[Phrase]) -> bool:
    """Whether a result is just the value, or a list of values. A sentence is no entity's key."""
    is_prose = isinstance(field.value, str) and len(field.value.split()) > 1
    is_plain = field.name in nouns or field.name in _PLAIN_NAMES
    return not field.owners and is_plain and not (source.entity and is_prose)


def _cheapest(found: Sequence[tuple[float, _Field]]) -> list[_Field]:
    least = min((cost for cost, _ in found), default=0)
    return [field for cost, field in found if cost == least]


def in_other_item(one: Location, other: Location) -> bool:
    """Whether two locations part ways at different items of one list."""
    fork = next((pair for pair in zip(one, other, strict=False) if pair[0] != pair[1]), None)
    return fork is not None and isinstance(fork[0], int)
