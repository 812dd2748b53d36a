"""Finds the ids of a write that may have been taken from the wrong field of a record."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from typing import Any

from tooldeps.catalog import Effect, Tool
from tooldeps.chains.demands import is_bare_key
from tooldeps.graph.model import MEDIUM_CONFIDENCE, Graph, Link
from tooldeps.graph.names import name_words
from tooldeps.language.lexicon import ENVELOPES, ID_KEYS, KEYS, RELATIVE_NOUNS
from tooldeps.language.words import Phrase
from tooldeps.plans.arguments import fit
from tooldeps.plans.bindings import FromStep, bindings_in
from tooldeps.plans.lookups import job_in
from tooldeps.plans.plan import Step
from tooldeps.results.same_record import OWN_KEYS
from tooldeps.results.values import could_be_key, is_distinctive, leaves, text_of
from tooldeps.runs.candidates import UnboundError
from tooldeps.runs.journal.events import BoundCall
from tooldeps.runs.journal.state import Run
from tooldeps.runs.picking import Match, in_other_item
from tooldeps.schemas.paths import Location, name_at, select
from tooldeps.schemas.validator import fault_in
from tooldeps.schemas.walk import schema_at

_SECOND_IDS = ("display", "local", "short", "sequence", "sequential", "friendly")
_MOST_FIELDS = 6  # of one record, that are tried


@dataclass(frozen=True, slots=True)
class Suspect:
    """One value of one call, and the other fields of its record that the input may mean."""

    binding: Location
    at: Location  # the same, or an item of the list there
    source: FromStep
    entity: str
    match: Match
    fields: dict[str, Any]  # the one in use comes first
    is_grave: bool  # unless a read settles it, a person has to
    records: dict[str, list[Any]]  # for each field, what a read of its value should bring back

    @property
    def readings(self) -> dict[str, Any]:
        """The fields, less those that only repeat an earlier one's value."""
        firsts = {text_of(value): name for name, value in reversed(self.fields.items())}
        return {name: value for name, value in self.fields.items() if name in firsts.values()}


def doubts_in(call: BoundCall, step: Step, tool: Tool, run: Run, graph: Graph) -> Iterator[Suspect]:
    for binding, source in bindings_in(step.arguments):
        if not isinstance(source, FromStep):
            continue
        links = job_in(graph, step).all_links(graph, str(binding[0]))
        serving = list(filter(job_in(graph, run.steps[source.step].step).serves, links))
        link = min(serving, key=lambda each: each.output_path != source.path, default=None)
        picked = list(_picked(call, source, name_at(binding), run))
        for match in picked:
            _require_same_parent(match, name_at(binding), call, tool, graph, run)
        # A path that is not the graph's was set by a person.
        is_by_hand = source.path is not None and (link is None or source.path != link.output_path)
        if is_by_hand or (
            link and (link.observed or link.stated) and source.path == link.output_path
        ):
            continue
        given = leaves(reduce(getitem, binding, call.arguments))  # type: ignore[arg-type]
        places = {text_of(value): (*binding, *at) for at, value in given}
        for match in picked:
            if (at := places.pop(text_of(match.value), None)) and not _has_worked(call, at, run):
                entity = source.entity or (link and link.entity) or ""
                producer = run.steps[source.step].step.tool or ""
                if suspect := _suspect(match, link, entity, tool, at, producer):
                    yield Suspect(binding, at, source, entity, match, *suspect)


def _picked(call: BoundCall, source: FromStep, name: str, run: Run) -> Iterator[Match]:
    picks = (pick for pick in call.picks if (pick.step, pick.input) == (source.step, name))
    for index, *location in (each for pick in picks for each in pick.locations):
        outcome = run.steps[source.step].calls[int(index)].outcome
        if outcome and name_at(tuple(location)):
            value = reduce(getitem, location, outcome.result)
            if could_be_key(value):
                yield Match(value, tuple(location), outcome.result)


def _require_same_parent(
    match: Match, name: str, call: BoundCall, tool: Tool, graph: Graph, run: Run
) -> None:
    """Task 1 of project 20 must not be sent as `/projects/10/tasks/1`, which is another task."""
    deletes = graph.node(tool.slug).effect_of(call.arguments) is Effect.DELETE
    above = tool.path.partition(f"{{{name}}}")[0] if f"{{{name}}}" in tool.path else ""
    own = {name_words(key): text_of(v) for key, v in match.records[0].items() if could_be_key(v)}
    for other, value in call.arguments.items():
        words, given = name_words(other), text_of(value)
        is_scope = other != name and (f"{{{other}}}" in above or (deletes and not tool.path))
        held = own.get(words, given) if len(words) > 1 and words[-1] in ID_KEYS else given
        # A scope may go by a name as well as by its id.
        is_alike = (held + given).isdecimal() or len(held) == len(given)
        if is_scope and held != given and is_alike and not _has_worked(call, (other,), run):
            raise UnboundError(f"not called, since [{match.label}] has another {other}: {held}")


def _has_worked(call: BoundCall, at: Location, run: Run) -> bool:
    """Whether it is a scope, such as a project, in which another of its records was found."""
    lookups = (run.steps[pick.step].calls[int(pick.locations[0][0])] for pick in call.picks)
    name = str(at[0])
    return any(each.bound.arguments.get(name) == call.arguments[name] for each in lookups)


def _suspect(
    match: Match, link: Link | None, entity: str, tool: Tool, at: Location, producer: str
) -> tuple[dict[str, Any], bool, dict[str, list[Any]]] | None:
    """None for a value that could not be another record's."""
    wanted, field = name_words(name_at(at)), name_words(name_at(match.location))
    nouns = set(wanted) - KEYS - OWN_KEYS or set(name_words(entity))
    schema = schema_at(tool, at)
    likely = _likely_rivals(match, link, entity, nouns)
    fields: dict[str, Any] = {}
    records: dict[str, list[Any]] = {}
    doubted = {text_of(match.value)}
    for location, value in [(match.location, match.value), *likely, *_other_keys(match)]:
        is_fit = could_be_key(value) and not fault_in(fit(value, schema), schema)
        name = _field_name(location, match)
        if (is_fit or not fields) and name not in fields and len(fields) < _MOST_FIELDS:
            fields[name] = fit(value, schema)
            records[name] = _records_meant(match, location, nouns)
            doubted |= {text_of(value)} if (location, value) in likely else set()
    is_short = text_of(match.value).isdecimal() or not is_distinctive(text_of(match.value))
    if wanted == field and not is_bare_key(wanted):  # the catalog gives both one name
        is_own = _is_own_key(name_at(match.location), entity) and len(doubted) > 1
        is_listed = not nouns.isdisjoint(name_words(producer))
        return (fields, False, records) if is_listed and (is_own or is_short) else None
    is_likely = not link or link.probability is None or link.probability >= MEDIUM_CONFIDENCE
    if not is_short and len(doubted) == 1 and is_likely:
        return None  # a long id of another kind of thing names nothing, so a guess does no harm
    is_plain = is_likely and _is_plainly_meant(match, wanted, nouns, producer)
    return fields, len(doubted) > 1 or not is_plain, records


def _is_plainly_meant(match: Match, wanted: Phrase, nouns: set[str], producer: str) -> bool:
    """Whether names alone say so, as for the `id` of `list_orders` and an `order_id`."""
    names = [name_words(key) for key in match.location if isinstance(key, str)]
    *owner, key = names[-1]
    holders = [name for name in names[:-1] if not ENVELOPES.issuperset(name)]
    whose = owner or (holders[-1] if holders else name_words(producer))
    is_key = key == wanted[-1] or wanted[-1] not in KEYS | OWN_KEYS or {key, wanted[-1]} <= ID_KEYS
    return is_key and not nouns.isdisjoint(whose) and RELATIVE_NOUNS.isdisjoint({*whose} - nouns)


def _likely_rivals(
    match: Match, link: Link | None, entity: str, nouns: set[str]
) -> list[tuple[Location, Any]]:
    """The graph's other paths, the record's other keys, and the ids that name the entity."""
    rivals = [
        (location, value)
        for path in (link.other_paths if link else ())
        for location, value in select(path, match.result)
        if not in_other_item(location, match.location) and not _in_other_list(location, match)
    ]
    if isinstance(match.location[-1], str) and _is_own_key(match.location[-1], entity):
        rivals += [
            ((*match.location[:-1], name), value)
            for name, value in match.records[0].items()
            if _is_own_key(name, entity)
        ]
    for location, value in _other_keys(match):
        owner = name_words("_".join(map(str, location[len(match.item_at) :])))[:-1]
        if owner and nouns.issuperset(owner):
            rivals.append((location, value))
    return rivals


def _in_other_list(location: Location, match: Match) -> bool:
    """As the users are that a reply adds beside its tickets."""
    is_inside = location[: len(match.item_at)] == match.item_at
    are_listed = all(any(isinstance(key, int) for key in at) for at in (location, match.location))
    return are_listed and not is_inside and location[:1] != match.location[:1]


def _other_keys(match: Match) -> list[tuple[Location, Any]]:
    """Every id of the record, its own first."""
    found = [
        ((*match.item_at, *at), value)
        for at, value in leaves(match.item)
        if 0 < len(at) <= 2
        and all(isinstance(key, str) for key in at)
        and name_words(name_at(at))[-1] in OWN_KEYS
    ]
    return sorted(found, key=lambda each: len(each[0]))


def _records_meant(match: Match, location: Location, nouns: set[str]) -> list[Any]:
    """The record that was chosen, or a part of it such as its user. Never its parent."""
    holder = reduce(getitem, location[:-1], match.result)
    name = name_words(name_at(location[:-1]) or "-")
    is_meant = location == match.location or nouns.issuperset(name) or ENVELOPES.issuperset(name)
    is_part = is_meant and (RELATIVE_NOUNS - nouns).isdisjoint(name) and holder is not match.item
    return [each for each in (match.item, *[holder] * is_part) if isinstance(each, dict)]


def _is_own_key(name: str, entity: str) -> bool:
    *owner, key = name_words(name)
    return key in OWN_KEYS and set(owner) <= {*name_words(entity), *_SECOND_IDS}


def _field_name(location: Location, match: Match) -> str:
    """The same for each record of a list: `number`, or `base.id` if not beside the value."""
    is_beside = location[:-1] == match.location[:-1]
    names = [key for key in location if isinstance(key, str)]
    return ".".join(names[-1:] if is_beside else names)
