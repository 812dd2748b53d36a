"""Which of a call's values may have come from the wrong field of their record."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from typing import Any

from tooldeps.catalog import Tool
from tooldeps.chains.demands import is_bare_key
from tooldeps.graph.model import Graph, Link
from tooldeps.graph.names import name_words
from tooldeps.plans.arguments import fit
from tooldeps.plans.bindings import FromStep, bindings_in
from tooldeps.plans.lookups import job_in
from tooldeps.plans.plan import Step
from tooldeps.results.same_record import OWN_KEYS
from tooldeps.results.values import could_be_key, leaves, text_of
from tooldeps.runs.journal.events import BoundCall
from tooldeps.runs.journal.state import Run
from tooldeps.runs.picking import Match, in_other_item
from tooldeps.schemas.paths import Location, name_at, select
from tooldeps.schemas.validator import fault_in
from tooldeps.schemas.walk import schema_at

SURE_ENOUGH = 0.7  # of a link's probability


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

    @property
    def readings(self) -> dict[str, Any]:
        """The fields, less those that only repeat an earlier one's value."""
        firsts = {text_of(value): name for name, value in reversed(self.fields.items())}
        return {name: value for name, value in self.fields.items() if name in firsts.values()}


def doubts_in(call: BoundCall, step: Step, tool: Tool, run: Run, graph: Graph) -> Iterator[Suspect]:
    for binding, source in bindings_in(step.arguments):
        if not isinstance(source, FromStep):
            continue
        links = job_in(graph, step).links(graph, str(binding[0]))
        serving = list(filter(job_in(graph, run.steps[source.step].step).serves, links))
        link = min(serving, key=lambda each: each.output_path != source.path, default=None)
        # A path that is not the graph's was set by a person.
        is_by_hand = source.path is not None and (link is None or source.path != link.output_path)
        if is_by_hand or (link and link.observed and source.path == link.output_path):
            continue
        given = leaves(reduce(getitem, binding, call.arguments))  # type: ignore[arg-type]
        places = {text_of(value): (*binding, *at) for at, value in given}
        for match in _picked(call, source, name_at(binding), run):
            if (at := places.pop(text_of(match.value), None)) and not _has_worked(call, at, run):
                entity = source.entity or (link and link.entity) or ""
                fields = _fields(match, link, entity, tool, at)
                is_grave = _is_grave(match, link, name_at(at), fields)
                if is_grave or _differ(fields):
                    yield Suspect(binding, at, source, entity, match, fields, is_grave)


def _picked(call: BoundCall, source: FromStep, name: str, run: Run) -> Iterator[Match]:
    picks = (pick for pick in call.picks if (pick.step, pick.input) == (source.step, name))
    for index, *location in (each for pick in picks for each in pick.locations):
        outcome = run.steps[source.step].calls[int(index)].outcome
        if outcome and name_at(tuple(location)):
            value = reduce(getitem, location, outcome.result)
            if could_be_key(value):
                yield Match(value, tuple(location), outcome.result)


def _has_worked(call: BoundCall, at: Location, run: Run) -> bool:
    """Whether it is a scope, such as a project, in which another of its records was found."""
    lookups = (run.steps[pick.step].calls[int(pick.locations[0][0])] for pick in call.picks)
    name = str(at[0])
    return any(each.bound.arguments.get(name) == call.arguments[name] for each in lookups)


def _fields(
    match: Match, link: Link | None, entity: str, tool: Tool, at: Location
) -> dict[str, Any]:
    others = [
        (location, value)
        for path in (link.other_paths if link else ())
        for location, value in select(path, match.result)
        if not in_other_item(location, match.location)
    ]
    if isinstance(match.location[-1], str) and _is_own_key(match.location[-1], entity):
        others += [
            ((*match.location[:-1], name), value)
            for name, value in match.records[0].items()
            if _is_own_key(name, entity)
        ]
    schema = schema_at(tool, at)
    fields = {_field_name(match.location, match): fit(match.value, schema)}
    for location, value in others:
        if could_be_key(value) and not fault_in(fit(value, schema), schema):
            fields.setdefault(_field_name(location, match), fit(value, schema))
    return fields


def _is_own_key(name: str, entity: str) -> bool:
    *owner, key = name_words(name)
    return key in OWN_KEYS and set(owner) <= set(name_words(entity))


def _field_name(location: Location, match: Match) -> str:
    """The same for each record of a list: `number`, or `base.id` if not beside the value."""
    is_beside = location[:-1] == match.location[:-1]
    names = [key for key in location if isinstance(key, str)]
    return ".".join(names[-1:] if is_beside else names)


def _differ(fields: dict[str, Any]) -> bool:
    return len(set(map(text_of, fields.values()))) > 1


def _is_grave(match: Match, link: Link | None, input_name: str, fields: dict[str, Any]) -> bool:
    wanted, field = name_words(input_name), name_words(name_at(match.location))
    if wanted == field and not is_bare_key(wanted):
        return False
    if link and link.probability is not None and link.probability < SURE_ENOUGH:
        return True
    return _differ(fields) and bool((link and link.other_paths) or field[-1] not in wanted)
