"""Turning a step's bindings into calls, or into the questions that must be answered first."""

from dataclasses import dataclass, field
from typing import Any

from tooldeps.catalog import Tool
from tooldeps.plans.arguments import fit
from tooldeps.plans.bindings import FromStep, FromUser, bindings_in, with_value
from tooldeps.plans.plan import Step
from tooldeps.runs.candidates import (
    FoundValue,
    UnboundError,
    candidates_for,
    require_conditions_met,
)
from tooldeps.runs.journal.events import BoundCall, Option, Pick, Question
from tooldeps.runs.journal.state import Run
from tooldeps.runs.picking import in_other_item
from tooldeps.runs.replies import NONE_OF_THESE
from tooldeps.schemas.paths import Location, is_selective, name_at, spell
from tooldeps.schemas.walk import schema_at, stated_types
from tooldeps.storage.cache import content_key
from tooldeps.support.quoting import brief

MAX_FAN_OUT = 1000


@dataclass(slots=True)
class Resolution:
    calls: list[BoundCall]
    questions: dict[str, Question] = field(default_factory=dict)
    left_out: str = ""  # why a fan-out may lack calls
    notes: list[str] = field(default_factory=list)


def resolve(step: Step, tool: Tool, run: Run) -> Resolution:
    """Raises `UnboundError`. The calls are whole only when no question is left."""
    return _Resolver(step, tool, run).resolve()


class _Resolver:
    def __init__(self, step: Step, tool: Tool, run: Run) -> None:
        self.step = step
        self.tool = tool
        self.run = run
        self.questions: dict[str, Question] = {}

    def resolve(self) -> Resolution:
        rows = [BoundCall(arguments=self.step.arguments)]
        bindings = list(bindings_in(self.step.arguments))
        for at, binding in bindings:
            if isinstance(binding, FromUser):
                rows = self._asked(rows, at, f"value {binding.question}", binding.question) or rows
        # A later step's record settles the earlier ones that it was looked up by.
        depth = {name: place for place, name in enumerate(self.run.steps)}
        sources = [(at, binding) for at, binding in bindings if isinstance(binding, FromStep)]
        sources.sort(key=lambda each: (each[1].many != "each", -depth[each[1].step]))
        for at, source in sources:
            rows = self._bind(rows, at, source)
        if rows or self.questions:
            require_conditions_met(self.run, self.step)
        cut = (self.run.steps[name] for name in sorted(self.step.fans_out_over))
        left_out = "; ".join(f"{s.step.id} was {s.cut_short}" for s in cut if s.cut_short)
        distinct = {content_key(row.arguments): row for row in reversed(rows)}
        return Resolution(list(reversed(distinct.values())), self.questions, left_out)

    def _bind(self, rows: list[BoundCall], at: Location, source: FromStep) -> list[BoundCall]:
        """A row that has to wait for an answer is dropped."""
        candidates = candidates_for(self.run, self.step, at, source)
        if candidates is None:
            shown = brief(self.run.steps[source.step].result, 500)
            text = f"What is {spell(at)} for {self.step.id}? {source.step} returned {shown}"
            return self._asked(rows, at, f"value {self.step.id} {spell(at)}", text)
        is_named = is_selective(source.path) and len(candidates) == 1
        bound = []
        for row in rows:
            fitting = [each for each in candidates if is_named or _belongs(each, row)]
            bound += self._rows(row, at, source, fitting)
            if len(bound) > MAX_FAN_OUT:
                raise UnboundError(f"it would fan out into more than {MAX_FAN_OUT} calls")
        if rows and not bound and source.many == "all":
            raise UnboundError(f"{source.step} found no {spell(at)}")
        return bound

    def _rows(
        self, row: BoundCall, at: Location, source: FromStep, candidates: list[FoundValue]
    ) -> list[BoundCall]:
        alike: dict[str, list[FoundValue]] = {}
        for candidate in candidates:
            alike.setdefault(content_key(candidate.match.value), []).append(candidate)
        doubtful = any(candidate.match.doubtful for candidate in candidates)
        if doubtful and source.many != "choose":
            raise UnboundError(f"it is not clear where {source.step} has {spell(at)}; give a path")
        if source.many == "all":
            return self._with_all(row, at, source, [same[0] for same in alike.values()])
        if source.many == "each":
            return [self._with(row, at, c.match.value, (*c.lineage, c.pick)) for c in candidates]
        cut_short = self.run.steps[source.step].cut_short
        if not candidates:
            raise UnboundError(f"{source.step} found no {spell(at)}; {cut_short}".rstrip("; "))
        chosen = next(iter(alike))
        if len(alike) > 1 or doubtful or cut_short:
            question = self._choice(at, source, alike)
            if question.key not in self.run.answers:
                self.questions[question.key] = question
                return []
            if (answer := self.run.answers[question.key]) is NONE_OF_THESE:
                raise UnboundError(f"none of the values found for {spell(at)} was wanted")
            if (chosen := content_key(answer)) not in alike:
                return [self._with(row, at, answer)]
        first = alike[chosen][0]
        locations = tuple(each.pick.locations[0] for each in alike[chosen])
        pick = first.pick.model_copy(update={"locations": locations})
        return [self._with(row, at, first.match.value, (*first.lineage, pick))]

    def _with_all(
        self, row: BoundCall, at: Location, source: FromStep, candidates: list[FoundValue]
    ) -> list[BoundCall]:
        """An empty list makes no call: to many tools it means "everything"."""
        if cut_short := self.run.steps[source.step].cut_short:
            raise UnboundError(f"it needs all that {source.step} has, which was {cut_short}")
        values = [each.match.value for each in candidates]
        if all(value == [] for value in values):
            return []
        item_types = stated_types(schema_at(self.tool, (*at, 0)))
        if item_types and "array" not in item_types:
            values = [
                v for value in values for v in (value if isinstance(value, list) else [value])
            ]
        locations = tuple(each.pick.locations[0] for each in candidates)
        label = "; ".join(filter(None, (each.pick.label for each in candidates)))
        pick = Pick(step=source.step, input=name_at(at), locations=locations, label=label)
        return [self._with(row, at, values, (pick,))]

    def _choice(
        self, at: Location, source: FromStep, alike: dict[str, list[FoundValue]]
    ) -> Question:
        matches = [same[0].match for same in alike.values()]
        cut_short = self.run.steps[source.step].cut_short
        finder = f"{source.step} was {cut_short}. So far it" if cut_short else source.step
        return Question(
            key=f"choice {content_key([self.step.id, at, list(alike), self.run.retries])}",
            kind="choice",
            step=self.step.id,
            text=f"Which {spell(at)} should {self.step.id} use? {finder} found:",
            options=tuple(Option(value=match.value, label=match.label) for match in matches),
            reply_schema=schema_at(self.tool, at),
        )

    def _asked(self, rows: list[BoundCall], at: Location, key: str, text: str) -> list[BoundCall]:
        if key in self.run.answers:
            return [self._with(row, at, self.run.answers[key]) for row in rows]
        schema = schema_at(self.tool, at)
        self.questions[key] = Question(
            key=key, kind="value", step=self.step.id, text=text, reply_schema=schema
        )
        return []

    def _with(
        self, row: BoundCall, at: Location, value: Any, picks: tuple[Pick, ...] = ()
    ) -> BoundCall:
        arguments = with_value(row.arguments, at, fit(value, schema_at(self.tool, at)))
        return BoundCall(arguments=arguments, picks=tuple(dict.fromkeys((*row.picks, *picks))))


def _belongs(candidate: FoundValue, row: BoundCall) -> bool:
    """Whether a value comes from the same records as those that a call already has."""
    own = [candidate.pick, *(pick for pick in candidate.lineage if pick.each)]
    return not any(_conflict(pick, taken) for pick in own for taken in row.picks)


def _conflict(one: Pick, other: Pick) -> bool:
    if one.step != other.step:
        return False
    same_field = _names(one.locations[0]) == _names(other.locations[0])
    if same_field and one.input != other.input and not (one.each and other.each):
        return False  # two roles for one kind of thing, such as from_account and to_account
    return all(in_other_item(a, b) for a in one.locations for b in other.locations)


def _names(location: Location) -> list[str]:
    return [key for key in location if isinstance(key, str)]
