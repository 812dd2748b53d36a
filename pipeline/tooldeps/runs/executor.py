"""Taking a run as far as it can go without a person."""

import asyncio
import copy
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, takewhile
from typing import Any

from tooldeps.catalog import Effect, Tool
from tooldeps.chains.needs import describe_effect
from tooldeps.chains.write_target import lost_targets
from tooldeps.graph.model import Graph
from tooldeps.graph.names import name_words
from tooldeps.invokers.paging.pages import paged
from tooldeps.invokers.seam import Call, Invoker, Outcome
from tooldeps.invokers.wrappers import guarded
from tooldeps.language.lexicon import word_set
from tooldeps.plans.arguments import tool_of
from tooldeps.plans.plan import Step
from tooldeps.results.grading import Grade, grade, may_have_declined
from tooldeps.results.unwrap import reason_in
from tooldeps.runs.candidates import UnboundError
from tooldeps.runs.depth import wants_every_page
from tooldeps.runs.journal import events
from tooldeps.runs.journal.entries import Journal
from tooldeps.runs.journal.events import Option, Question
from tooldeps.runs.journal.state import FINISHED, CallState, StepState
from tooldeps.runs.read_back.checking import ReadBack
from tooldeps.runs.resolve import resolve
from tooldeps.runs.show import describe_call
from tooldeps.schemas.paths import spell
from tooldeps.schemas.validator import fault_in
from tooldeps.storage.cache import content_key
from tooldeps.support.concurrency import together
from tooldeps.support.quoting import brief

# Given a choice and its step, returns the option to take, or None to leave it to the person.
Chooser = Callable[[Question, Step], Awaitable[Option | None]]

_NOT_APPROVED = Outcome(status="failed", message="not approved")
_WOULD_SHIFT = Outcome(status="failed", message="not called: a later place is still to be deleted")
_POSITIONS = word_set("index position row line")
_APPROVAL_OPTIONS = (Option(value="yes"), Option(value="no"))
_UNCERTAIN_OPTIONS = (
    Option(value="done", label="it took effect; go on"),
    Option(value="retry", label="it did not; call it again"),
    Option(value="skip", label="give this call up"),
)


@dataclass(frozen=True, slots=True)
class Limits:
    concurrency: int
    timeout: float
    yes: bool
    max_pages: int


class Executor:
    def __init__(
        self,
        journal: Journal,
        graph: Graph,
        invoker: Invoker,
        limits: Limits,
        chooser: Chooser | None,
    ) -> None:
        self._record = journal.record
        self._sync = journal.sync
        self._run = journal.run
        self._graph = graph
        self._invoker = guarded(invoker, limits.timeout)
        self._paged = paged(self._invoker, limits.max_pages)
        self._slots = asyncio.Semaphore(limits.concurrency)
        self._yes = limits.yes
        self._chooser = chooser

    async def advance(self) -> None:
        settled = {name: asyncio.Event() for name in self._run.steps}

        async def when_ready(step: Step) -> None:
            for parent in step.parents:
                await settled[parent].wait()
            state = self._run.steps[step.id]
            if step.tool and state.status not in FINISHED and self._run.blocker(step) is None:
                questions = await self._attempt(state, tool_of(self._graph, step.tool))
                if [each.key for each in questions] != [each.key for each in state.waiting]:
                    self._record(events.Waiting(step=step.id, questions=tuple(questions)))
            settled[step.id].set()

        await together(map(when_ready, self._run.plan.steps))

    async def _attempt(self, state: StepState, tool: Tool) -> list[Question]:
        """Bind, get approval, call. Return the questions that stand in the way."""
        if not state.bound and (questions := await self._bind(state, tool)):
            return questions
        if state.stopped:
            return []
        self._refuse_invalid(state, tool)
        if approval := self._approval(state, tool):
            return [approval]
        if position := self._position_in(state, tool):
            return await self._from_the_end(state, tool, position)
        asked = await together(self._call(state, n, tool) for n in range(len(state.calls)))
        return [question for question in asked if question]

    def _position_in(self, state: StepState, tool: Tool) -> str:
        """The input by which several deletes name places in a list, which each of them shifts."""
        given = [call.bound.arguments for call in state.calls]
        if len(given) < 2 or self._graph.node(tool.slug).effect_of(given[0]) is not Effect.DELETE:
            return ""
        named = (name for name in given[0] if not _POSITIONS.isdisjoint(name_words(name)))
        return next((n for n in named if all(str(a.get(n)).isdecimal() for a in given)), "")

    async def _from_the_end(self, state: StepState, tool: Tool, position: str) -> list[Question]:
        """One at a time, last place first. After a failure the rest wait for its retry."""
        places = [int(call.bound.arguments[position]) for call in state.calls]
        has_failed = False
        for index in sorted(range(len(places)), key=places.__getitem__, reverse=True):
            if has_failed and _is_due(state.calls[index]):
                self._settle(state, index, _WOULD_SHIFT)
            elif question := await self._call(state, index, tool):
                return [question]
            has_failed |= state.calls[index].status != "success"
        return []

    async def _bind(self, state: StepState, tool: Tool) -> list[Question]:
        step = state.step
        try:
            resolution = resolve(step, tool, self._run)
            while await self._let_model_choose(resolution.questions.values(), step):
                resolution = resolve(step, tool, self._run)
            made = {content_key(c.bound.planned or c.bound.arguments) for c in state.calls}
            resolution.calls = [c for c in resolution.calls if content_key(c.arguments) not in made]
            if not resolution.questions and self._leads_to_a_write(step):
                read_back = ReadBack(step, tool, self._run, self._graph, self._read)
                resolution = await read_back.checked(resolution)
        except UnboundError as error:
            self._record(events.Stopped(step=step.id, message=str(error)))
            return []
        if not resolution.questions:
            calls = tuple(resolution.calls)
            note = "; ".join(filter(None, [*resolution.notes, resolution.left_out]))
            incomplete = bool(resolution.left_out)
            self._record(events.Bound(step=step.id, calls=calls, note=note, incomplete=incomplete))
        return list(resolution.questions.values())

    def _leads_to_a_write(self, step: Step) -> bool:
        """A lookup in the wrong record would hand the write one of that record's parts."""
        steps = [step, *self._run.dependents(step)] if step.sources else []
        return any(s.tool and not self._graph.node(s.tool).reads(s.arguments) for s in steps)

    async def _read(self, call: Call) -> Outcome:
        async with self._slots:
            return await self._invoker(call)

    async def _let_model_choose(self, questions: Iterable[Question], step: Step) -> bool:
        """Offer each new choice to the model; tell whether it settled any."""
        settled = False
        for question in questions:
            is_new = question.kind == "choice" and question.key not in self._run.asked
            if self._chooser and is_new and (option := await self._chooser(question, step)):
                self._record(events.Answered(key=question.key, value=option.value, by="model"))
                settled = True
        return settled

    def _refuse_invalid(self, state: StepState, tool: Tool) -> None:
        schema = tool.standalone(tool.input_schema)
        for index, call in enumerate(state.calls):
            if not _is_due(call):
                continue
            lost = lost_targets(self._graph, tool.slug, tool, call.bound.arguments)
            faults = (
                f"{spell(at)} is {f'no input, and may mean {meant}' if meant else 'blank'}"
                for _, at, meant in lost
            )
            if fault := fault_in(call.bound.arguments, schema) or next(faults, ""):
                self._settle(state, index, Outcome(status="failed", message=f"not called: {fault}"))

    def _approval(self, state: StepState, tool: Tool) -> Question | None:
        """Ask once for all of a step's writes, with their real arguments."""
        node = self._graph.node(tool.slug)
        due = {index: call for index, call in enumerate(state.calls) if _is_due(call)}
        due = {index: call for index, call in due.items() if not node.reads(call.bound.arguments)}
        if not due:
            return None
        arguments = [call.bound.arguments for call in state.calls]
        key = f"approval {content_key([state.step.id, arguments, self._run.retries])}"
        answer = self._run.answers.get(key, "yes" if self._yes else None)
        if answer is None:
            effects = {node.effect_of(call.bound.arguments) for call in due.values()}
            effect = effects.pop() if len(effects) == 1 else node.effect
            lines = [f"Run {state.step.id}? {describe_effect(effect).capitalize()}."]
            lines += [f"  {describe_call(state.step, call.bound)}" for call in due.values()]
            return Question(
                key=key,
                kind="approval",
                step=state.step.id,
                text="\n".join(lines),
                options=_APPROVAL_OPTIONS,
            )
        if answer != "yes":
            for index in due:
                self._settle(state, index, _NOT_APPROVED)
        return None

    async def _call(self, state: StepState, index: int, tool: Tool) -> Question | None:
        call, step = state.calls[index], state.step
        while not call.finished:
            replies = self._replies(step, index)
            if call.uncertain:
                question = _uncertain_question(step, index, call)
                if question.key not in self._run.answers:
                    return question
                if (verdict := self._run.answers[question.key]) != "retry":
                    self._settle(state, index, _verdict_outcome(verdict))
                    return None
            elif call.outcome and call.outcome.status == "human" and len(replies) == call.replies:
                return Question(
                    key=_reply_key(step, index, len(replies)),
                    kind="tool",
                    step=step.id,
                    text=call.outcome.message,
                    reply_schema=call.outcome.reply_schema,
                )
            node, arguments = self._graph.node(tool.slug), copy.deepcopy(call.bound.arguments)
            writes = not node.reads(arguments)
            request = Call(tool, arguments, replies, writes=writes, paging=node.paging)
            is_paged = wants_every_page(self._run, step, request)
            async with self._slots:
                await self._announce(state, index, request)
                outcome = await (self._paged if is_paged else self._invoker)(request)
                self._settle(state, index, _as_worded(request, outcome))
        return None

    async def _announce(self, state: StepState, index: int, call: Call) -> None:
        """If the run is stopped right here, the journal says that the call was not made."""
        step, attempts = state.step.id, state.calls[index].attempts
        try:
            self._record(
                events.Calling(
                    step=step, index=index, writes=call.writes, replies=len(call.replies)
                )
            )
            if call.writes:
                await self._sync()
        except BaseException:
            if state.calls[index].attempts > attempts:
                with suppress(Exception):  # what stopped the run may stop this too
                    self._record(events.Unsent(step=step, index=index))
            raise

    def _replies(self, step: Step, index: int) -> tuple[Any, ...]:
        keys = (_reply_key(step, index, number) for number in count())
        answers = self._run.answers
        return tuple(answers[key] for key in takewhile(answers.__contains__, keys))

    def _settle(self, state: StepState, index: int, outcome: Outcome) -> None:
        self._record(events.Called(step=state.step.id, index=index, outcome=outcome))


def _as_worded(call: Call, outcome: Outcome) -> Outcome:
    """A refusal in words alone fails a read. Of a write it leaves open what was done."""
    if outcome.status != "success":
        return outcome
    if call.writes:
        is_refused = may_have_declined(outcome.result, call.arguments)
    else:
        is_refused = grade(outcome.result, call.arguments) is Grade.REFUSED
    if not is_refused:
        return outcome
    said = f"it answered {brief(reason_in(outcome.result), 300)}"
    return Outcome(status="error" if call.writes else "failed", message=said, uncertain=call.writes)


def _is_due(call: CallState) -> bool:
    """Whether a call is yet to be made, or to be made again after a failure."""
    return call.outcome is None and not call.uncertain


def _reply_key(step: Step, index: int, number: int) -> str:
    return f"tool {content_key([step.id, index, number])}"


def _uncertain_question(step: Step, index: int, call: CallState) -> Question:
    cause = call.outcome.message if call.outcome else "the run stopped during the call"
    return Question(
        key=f"uncertain {content_key([step.id, index, call.attempts])}",
        kind="uncertain",
        step=step.id,
        text=f"Did this take effect? It may have: {cause}.\n  {describe_call(step, call.bound)}",
        options=_UNCERTAIN_OPTIONS,
    )


def _verdict_outcome(verdict: str) -> Outcome:
    if verdict == "done":
        return Outcome(message="a person confirmed it; its result was lost")
    return Outcome(status="failed", message="given up; whether it took effect is unknown")
