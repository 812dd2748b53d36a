"""The values that an earlier step offers for one binding, once the conditions are applied."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from tooldeps.plans.bindings import FromStep, bindings_in
from tooldeps.plans.plan import Step
from tooldeps.results.values import SearchableText
from tooldeps.runs.journal.events import Pick
from tooldeps.runs.journal.state import Run
from tooldeps.runs.narrowing import column_of, field_meant
from tooldeps.runs.picking import NAMING, Match, find
from tooldeps.runs.show import describe_conditions
from tooldeps.schemas.paths import Location, name_at


class UnboundError(Exception):
    """No value fits, and no answer would help."""


@dataclass(frozen=True, slots=True)
class FoundValue:
    match: Match
    pick: Pick
    lineage: tuple[Pick, ...]  # what the call that returned it was itself given


def candidates_for(run: Run, step: Step, at: Location, source: FromStep) -> list[FoundValue] | None:
    """None where the result holds something, but not in a known place. Raises `UnboundError`."""
    found = _found(run, at, source)
    if not found:
        return found
    matches = [each.match for each in found]
    parent = run.steps[source.step]
    is_last = not run.users[step.id]
    kept, applied, hint = set(range(len(found))), {}, ""
    for field, wanted in (run.plan.where | parent.step.where).items():
        is_own = field in parent.step.where
        if (column := column_of(field, wanted, matches)) is None:
            if is_own:
                meant = field_meant(field, matches)
                raise UnboundError(f"no record of {source.step} has a field {field!r}.{meant}")
            continue
        meeting = column.meeting(wanted)
        # On the way, a condition that nothing meets may be meant for a later lookup.
        if meeting or is_own or is_last:
            kept &= meeting
            applied[field] = wanted
        if not meeting and field in applied:
            hint = hint or column.nearest(wanted)
            if not (hint or is_own) and len(run.steps) > 2:
                hint = f" If it is for another lookup, write LOOKUP.{field}."
    if not kept:
        problem = (
            f"none of the {len(found)} found by {source.step} has {describe_conditions(applied)}"
        )
        raise UnboundError(f"{'; '.join(filter(None, [problem, parent.cut_short]))}.{hint}")
    return [found[place] for place in sorted(kept)]


def require_conditions_met(run: Run, step: Step) -> None:
    """A condition that chose nothing on the way to a last step must not pass as met."""
    if not run.plan.where or not step.sources or run.users[step.id]:
        return
    lists = []
    for each in run.plan.steps:
        if each == step or step in run.dependents(each):
            bindings = bindings_in(each.arguments)
            lists += [_found(run, at, b) for at, b in bindings if isinstance(b, FromStep)]
    if None in lists:
        return  # the person is shown that result, and picks from it
    matches = [[each.match for each in found] for found in lists if found]
    for field, wanted in run.plan.where.items():
        columns = [column for each in matches if (column := column_of(field, wanted, each))]
        if not columns:
            meant = next(filter(None, (field_meant(field, each) for each in reversed(matches))), "")
            raise UnboundError(f"no record that was found has a field {field!r}.{meant}")
        if not any(column.meeting(wanted) for column in columns):
            condition = describe_conditions({field: wanted})
            raise UnboundError(f"no record has {condition}.{columns[-1].nearest(wanted)}")


def _found(run: Run, at: Location, source: FromStep) -> list[FoundValue] | None:
    parent = run.steps[source.step]
    candidates = []
    for index, call in enumerate(parent.calls):
        if call.outcome is None or call.status not in ("success", "partial"):
            continue
        matches = find(source, name_at(at), call.outcome.result, parent.step.tool or "")
        if matches is None or (call.outcome.result is None and call.outcome.message):
            return None
        for found in matches:
            is_off = source.many == "choose" and _is_near_miss(found, call.bound.arguments)
            match = replace(found, doubtful=True) if is_off else found
            pick = Pick(
                step=source.step,
                input=name_at(at),
                locations=((index, *match.location),),
                each=source.many == "each",
                label=match.label,
            )
            candidates.append(FoundValue(match, pick, call.bound.picks))
    return candidates


def _is_near_miss(match: Match, sought: Mapping[str, Any]) -> bool:
    """A search for `ann@x.test` may find only `joann@x.test`. "Ada" does find "Ada Lovelace"."""
    record = match.item if isinstance(match.item, dict) else {}
    return any(
        isinstance(value, str)
        and isinstance(record.get(name), str)
        and NAMING.fullmatch(name)
        and not SearchableText(record[name]).holds(value, any_case=True)
        for name, value in sought.items()
    )
