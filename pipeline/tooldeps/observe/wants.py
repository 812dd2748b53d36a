"""An operation to explore, with the arguments that are known and those still missing."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from tooldeps.catalog import Schema
from tooldeps.chains.jobs import Job
from tooldeps.inference.inputs.parameters import Parameter
from tooldeps.inference.inputs.profile import InputProfile, Nature
from tooldeps.inference.profiles import Profile
from tooldeps.language.input_names import is_search_text
from tooldeps.language.lexicon import KEYS, word_set
from tooldeps.language.routes import VARIABLE, Route, collections_of
from tooldeps.language.words import Phrase, terms
from tooldeps.plans.arguments import fit, from_text
from tooldeps.plans.places import fill, holds, missing_in
from tooldeps.results.result_fields import is_plain, steps_of
from tooldeps.results.same_record import OWN_KEYS
from tooldeps.results.sightings import EACH_ITEM
from tooldeps.schemas.keywords import allowed_values
from tooldeps.schemas.paths import Location, name_at
from tooldeps.schemas.walk import branches, schema_at, stated_types

KEY_WORDS = KEYS | OWN_KEYS

_OFFSETS = word_set("offset skip start from")
_PAGE_SIZES = word_set("limit size count max result top per")
_PAGE_SIZE = 20
_MOST_FILLED = 50

Kin = tuple[str, ...]  # the same for inputs that take the same value


@dataclass(eq=False, slots=True)
class OpenArgument:
    """One value of a call that a result may supply."""

    slot: Parameter
    at: Location
    schema: Schema
    need: InputProfile | None
    collection: Route | None  # for a value in the path, the route before it
    meaning: Kin  # by name
    kin: Kin  # by the place in the path, or else by name

    @property
    def entity(self) -> Phrase:
        return self.need.entity if self.need else ()

    @property
    def is_new(self) -> bool:
        return bool(self.need and self.need.nature is Nature.NEW)


@dataclass(eq=False, slots=True)
class Target:
    profile: Profile
    job: Job
    doubt: str  # why it is never called; empty for a read
    wants: list[OpenArgument]  # every value that points at something
    arguments: dict[str, Any] = field(default_factory=dict)
    extras: dict[Location, Any] = field(default_factory=dict)  # to add if a call finds nothing
    required: list[OpenArgument] = field(default_factory=list)  # still open, the innermost last
    lacking: list[str] = field(default_factory=list)  # inputs that only the user can give
    assumes: bool = False  # whether a required input has a value of our choosing

    def call_with(
        self, values: Mapping[OpenArgument, Any], *, extras: bool = False
    ) -> dict[str, Any]:
        arguments: dict[str, Any] = {}
        for at, value in self.extras.items() if extras else ():
            fill(arguments, at, value)
        for want, value in values.items():
            fill(arguments, want.at, fit(value, want.schema))
        return dict(_joined(arguments, self.arguments))


def _joined(first: Any, second: Any) -> Any:
    if isinstance(first, dict) and isinstance(second, dict):
        rest = {name: _joined(value, second.get(name)) for name, value in first.items()}
        return deepcopy(second) | rest
    if isinstance(first, list) and isinstance(second, list) and len(first) == len(second):
        return list(map(_joined, first, second))
    return first


def target_of(profile: Profile, doubt: str, given: Mapping[str, str]) -> Target:
    """`given` holds values by `INPUT`, for where it is required, or by `TOOL.INPUT`."""
    target = Target(profile, Job.of(profile.slug, profile.arguments), doubt, [*_wants(profile)])
    if not doubt:
        target.arguments = deepcopy(dict(profile.arguments))
        _take_given(target, given)
        _take_stock(target)
    return target


def _wants(profile: Profile) -> Iterator[OpenArgument]:
    needs = {(n.slot.input, n.slot.path): n for n in (*profile.doubtful, *profile.needs)}
    collections = collections_of(profile.tool.path)
    for slot in profile.slots:
        if not slot.shape.is_scalar or not is_plain(slot.path or "$"):
            continue
        need = needs.get((slot.input, slot.path))
        steps = steps_of(slot.path) if slot.path else (slot.input,)
        at = tuple(0 if step == EACH_ITEM else step for step in steps)
        words = slot.words
        if (need and need.generic) or (len(words) == 1 and words[0] in KEY_WORDS):
            words = (*((need and need.entity) or (profile.slug,)), *words[-1:])
        meaning = (profile.tool.toolkit, *words)
        collection = None if slot.path else collections.get(slot.input)
        kin = meaning if collection is None else (profile.tool.toolkit, "/", *collection)
        if collection is not None and _is_part_of_a_key(slot, collection, profile):
            kin = (*kin, slot.name)
        yield OpenArgument(slot, at, schema_at(profile.tool, at), need, collection, meaning, kin)


def _is_part_of_a_key(slot: Parameter, collection: Route, profile: Profile) -> bool:
    """`base` in `/pulls/{base}/{head}` is not the `index` of `/pulls/{index}`."""
    if [*collections_of(profile.tool.path).values()].count(collection) > 1:
        return True
    names_the_record = {*slot.words[-1:]} <= KEY_WORDS | {*terms("".join(collection[-1:]))}
    return profile.route[len(collection) + 1 :][:1] == (VARIABLE,) and not names_the_record


def _take_given(target: Target, given: Mapping[str, str]) -> None:
    """A value for every tool stays out of optional inputs at first: as a filter it hides much."""
    tool = target.profile.tool
    places: dict[Location, bool] = {(name,): name in tool.required for name in tool.inputs}
    places |= {want.at: want.slot.required for want in target.wants if not want.slot.parent}
    for at, is_required in places.items():
        name = name_at(at)
        own = given.get(f"{tool.slug}.{name}")
        if (text := given.get(name) if own is None else own) is not None:
            value = from_text(text, schema_at(tool, at))
            if is_required or own is not None:
                fill(target.arguments, at, value)
            else:
                target.extras[at] = value


def _take_stock(target: Target) -> None:
    """Fill what is required and points at nothing, such as a page size."""
    tool = target.profile.tool
    for want in target.wants:
        if want.slot.required and not holds(target.arguments, want.at):
            is_reference = want.collection is not None or bool(want.need and not want.need.doubt)
            stock = _offered(want.schema) or ([] if is_reference else _usual(want.at, want.schema))
            if not stock:
                target.required.append(want)
            _put(target, want.at, stock)
    target.required.sort(key=lambda want: -1 if want.collection is None else len(want.collection))
    for _ in range(_MOST_FILLED):
        gaps = missing_in(tool, target.call_with(dict.fromkeys(target.required, "")))
        stocks = {at: _stock(at, schema_at(tool, at)) for at in gaps}
        target.lacking = [name_at(at) for at, stock in stocks.items() if not stock]
        if target.lacking or not gaps:
            break
        for at, stock in stocks.items():
            _put(target, at, stock)


def _put(target: Target, at: Location, stock: list[Any]) -> None:
    if stock:
        fill(target.arguments, at, stock[0])
        target.assumes = True
    if stock[1:]:
        target.extras[at] = stock[1]


def _stock(at: Location, schema: Schema) -> list[Any]:
    return _offered(schema) or _usual(at, schema)


def _offered(schema: Schema) -> list[Any]:
    if schema.get("default") not in (None, ""):
        return [schema["default"]]
    parts = list(branches(schema))
    choices = [value for part in parts for value in allowed_values(part) if value is not None]
    items = (part["items"] for part in parts if isinstance(part.get("items"), dict))
    return choices[:2] or [[value] for each in items for value in allowed_values(each)[:1]]


def _usual(at: Location, schema: Schema) -> list[Any]:
    """A first value, and perhaps one to try if that finds nothing."""
    words, types = set(terms(name_at(at))), stated_types(schema)
    if "boolean" in types:
        return [False]
    if "object" in types or "properties" in schema:
        return [{}]
    if types & {"integer", "number"} and words & (_OFFSETS | _PAGE_SIZES | {"page"}):
        if words & _PAGE_SIZES:
            return [min(_PAGE_SIZE, schema.get("maximum", _PAGE_SIZE))]
        return [schema.get("minimum", 0 if words & _OFFSETS else 1)]
    return ["", "a"] if "string" in types and is_search_text(name_at(at)) else []
