"""Confirms a doubtful id by fetching its record, or else by asking the person."""

from dataclasses import dataclass, replace
from typing import Any

from tooldeps.catalog import Tool
from tooldeps.graph.model import Graph
from tooldeps.graph.names import name_words
from tooldeps.invokers.seam import Invoker
from tooldeps.plans.bindings import with_value
from tooldeps.plans.plan import Step
from tooldeps.results.grading import grade
from tooldeps.results.same_record import is_of_its_kind, is_same_record
from tooldeps.runs.candidates import UnboundError
from tooldeps.runs.journal.events import BoundCall, Option, Question
from tooldeps.runs.journal.state import Run
from tooldeps.runs.read_back.doubts import Suspect, doubts_in
from tooldeps.runs.read_back.readers import Reader, reader_for
from tooldeps.runs.replies import NONE_OF_THESE
from tooldeps.runs.resolve import Resolution
from tooldeps.schemas.paths import Location, name_at, spell
from tooldeps.schemas.walk import schema_at
from tooldeps.storage.cache import content_key
from tooldeps.support.concurrency import together
from tooldeps.support.quoting import brief


@dataclass(frozen=True, slots=True)
class _Finding:
    row: int
    doubt: Suspect
    confirmed: str = ""  # the field by which the same record came back
    refuted: frozenset[str] = frozenset()  # those by which another did
    why: str = ""  # what kept it from being confirmed
    is_shaken: bool = False  # its read failed, or could not tell it from another field

    @property
    def is_unsure(self) -> bool:
        return not self.confirmed and (self.is_shaken or self.doubt.is_grave)


class ReadBack:
    """Checks the calls of one step."""

    def __init__(self, step: Step, tool: Tool, run: Run, graph: Graph, invoker: Invoker) -> None:
        self._step, self._tool, self._run, self._graph = step, tool, run, graph
        self._invoker = invoker
        self._readers: dict[Location, Reader | None] = {}

    async def checked(self, resolution: Resolution) -> Resolution:
        """The calls with their ids put right, or else questions. Raises `UnboundError`."""
        calls = list(resolution.calls)
        rows = await together(self._findings(row, call) for row, call in enumerate(calls))
        by_binding: dict[Location, list[_Finding]] = {}
        for finding in (each for findings in rows for each in findings):
            by_binding.setdefault(finding.doubt.binding, []).append(finding)
        questions, notes = {}, []
        for binding, findings in by_binding.items():
            values = {id(f): f.doubt.fields[f.confirmed] for f in findings if f.confirmed}
            if unsure := [each for each in findings if each.is_unsure]:
                question = self._question(unsure)
                if question.key not in self._run.answers:
                    questions[question.key] = question
                    continue
                answer = self._run.answers[question.key]
                values |= zip(map(id, unsure), _answered(unsure, answer), strict=True)
            for each in (each for each in findings if id(each) in values):
                arguments = with_value(calls[each.row].arguments, each.doubt.at, values[id(each)])
                change = {"arguments": arguments, "planned": resolution.calls[each.row].arguments}
                calls[each.row] = calls[each.row].model_copy(update=change)
                if each.confirmed not in ("", planned := next(iter(each.doubt.fields))):
                    notes.append(
                        f"{spell(binding)} is the record's {each.confirmed}, not its {planned}, "
                        "as reading it back showed"
                    )
        return replace(resolution, calls=calls, questions=questions, notes=[*dict.fromkeys(notes)])

    async def _findings(self, row: int, call: BoundCall) -> list[_Finding]:
        findings = []
        arguments = call.arguments
        doubts = doubts_in(call, self._step, self._tool, self._run, self._graph)
        # The read that takes the most inputs goes first: if it works, it vouches for them all.
        vouched: set[str] = set()
        paired = [(doubt, self._reader(doubt, arguments)) for doubt in doubts]
        for doubt, reader in sorted(paired, key=lambda p: -len(p[1].scope) if p[1] else 0):
            if doubt.at[0] in vouched:
                continue
            finding = _Finding(row, doubt, why="no tool reads the record back")
            if reader:
                finding = await self._read(row, doubt, reader, arguments)
                if finding.confirmed:
                    vouched |= set(reader.scope.values()) - {doubt.at[0]}
            findings.append(finding)
        return findings

    def _reader(self, doubt: Suspect, arguments: dict[str, Any]) -> Reader | None:
        if doubt.binding not in self._readers:
            self._readers[doubt.binding] = reader_for(
                self._graph, self._tool, name_at(doubt.at), doubt.entity, arguments
            )
        return self._readers[doubt.binding]

    async def _read(
        self, row: int, doubt: Suspect, reader: Reader, arguments: dict[str, Any]
    ) -> _Finding:
        refuted, reasons, is_telling = set(), [], len(doubt.readings) > 1
        for field, value in doubt.readings.items():
            outcome = await self._invoker(reader.call(arguments, value))
            if outcome.status != "success" or grade(outcome.result).seems_failed:
                said = outcome.message or brief(outcome.result)
                reasons.append(f"{reader.tool.slug} failed ({said})")
                is_telling = True
                if outcome.obstacle:
                    break
                continue
            is_same = _is_one_of(doubt.records[field], outcome.result, value, field)
            if is_same:
                return _Finding(row, doubt, confirmed=field)
            if is_same is False:
                refuted.add(field)
            gives = "nothing to compare" if is_same is None else "another record"
            reasons.append(f"for {brief(value)}, {reader.tool.slug} gives {gives}")
        is_shaken = is_telling or bool(refuted)
        return _Finding(row, doubt, "", frozenset(refuted), reasons[0], is_shaken)

    def _question(self, unsure: list[_Finding]) -> Question:
        """One question about the first record stands for all those of a fan-out."""
        refuted = {field for each in unsure for field in each.refuted}
        first = _most_telling(unsure)
        doubt, name = first.doubt, spell(first.doubt.binding)
        options = [
            Option(value=value, label=f"its {field}")
            for field, value in doubt.readings.items()
            if field not in refuted
        ]
        if not options:
            why = next(each.why for each in unsure if each.refuted)
            raise UnboundError(f"not called, since {name} would name the wrong record: {why}")
        others = f" The answer goes for {len(unsure) - 1} more." if unsure[1:] else ""
        values = [each.doubt.fields for each in unsure]
        return Question(
            key=f"field {content_key([self._step.id, name, values, self._run.retries])}",
            kind="choice",
            step=self._step.id,
            text=f"Which value of [{doubt.match.label or doubt.source.step}] is its {name} for "
            f"{self._step.id}? It could not be confirmed: {first.why}.{others}",
            options=tuple(options),
            reply_schema=schema_at(self._tool, doubt.at),
        )


def _is_one_of(records: list[Any], fetched: Any, used: Any, field: str) -> bool | None:
    verdicts = []
    for listed in records:
        is_kind = isinstance(fetched, str) or is_of_its_kind(listed, fetched)
        is_same = is_same_record(listed, fetched, used)
        # For `user_id`, a user comes back, which says nothing of the record that pointed to it.
        is_pointer = len(name_words(field)) > 1
        verdicts.append(is_same if is_kind or (not is_pointer and len(records) == 1) else None)
    return next((each for each in verdicts if each is not None), None)


def _most_telling(unsure: list[_Finding]) -> _Finding:
    return max(unsure, key=lambda each: len(each.doubt.readings))


def _answered(unsure: list[_Finding], answer: Any) -> list[Any]:
    """The value for each record: that of the field which the person chose for one of them."""
    shown = _most_telling(unsure).doubt
    field = next((name for name, value in shown.fields.items() if value == answer), None)
    if answer is NONE_OF_THESE or (field is None and unsure[1:]):
        raise UnboundError(f"none of the values found for {spell(shown.binding)} was wanted")
    if field is None:
        return [answer]
    values = [each.doubt.fields.get(field) for each in unsure]
    if None in values:
        raise UnboundError(f"not every record has a {field} that fits {spell(shown.binding)}")
    return values
