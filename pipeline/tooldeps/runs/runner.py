"""Starting and resuming runs."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from tooldeps.clients.chat_model import ModelClient
from tooldeps.errors import TooldepsError
from tooldeps.graph.model import Graph
from tooldeps.invokers.seam import Invoker
from tooldeps.plans.checks import check_plan
from tooldeps.plans.plan import Plan
from tooldeps.runs.advisor import Advisor
from tooldeps.runs.executor import Executor, Limits
from tooldeps.runs.journal import events
from tooldeps.runs.journal.entries import Journal, Observer, Runs, new_run_id
from tooldeps.runs.journal.events import Question
from tooldeps.runs.journal.state import FINISHED, Run
from tooldeps.runs.replies import read_reply
from tooldeps.schemas.walk import stated_types
from tooldeps.storage.records import Tokens

DEFAULT_CONCURRENCY = 8
DEFAULT_TIMEOUT = 60.0
DEFAULT_MAX_PAGES = 50


class Runner:
    """Runs plans on a graph's tools. A write waits for approval unless `yes` is set.

    `timeout` is in seconds, for each call. A lookup reads up to `max_pages` pages. `observer`
    hears of each journal entry once it is saved.
    """

    def __init__(
        self,
        graph: Graph,
        invoker: Invoker,
        *,
        runs: Runs | None = None,
        model: ModelClient | None = None,
        yes: bool = False,
        concurrency: int = DEFAULT_CONCURRENCY,
        timeout: float = DEFAULT_TIMEOUT,
        max_pages: int = DEFAULT_MAX_PAGES,
        observer: Observer | None = None,
    ) -> None:
        if concurrency < 1 or not 0 < timeout < math.inf:
            raise TooldepsError("The concurrency is at least 1, and the timeout above 0 seconds.")
        if max_pages < 1:
            raise TooldepsError("A lookup reads at least 1 page.")
        self._graph = graph
        self._invoker = invoker
        self._runs = runs or Runs()
        self._model = model
        self._limits = Limits(concurrency, timeout, yes, max_pages)
        self._observer = observer

    async def run(self, plan: Plan, *, run_id: str | None = None) -> Run:
        """Go until the plan is done, or nothing more can be done without a person."""
        check_plan(plan, self._graph)
        with (
            self._runs.create(run_id or new_run_id(), plan, self._observer) as journal,
            self._advisor(journal) as advisor,
        ):
            await self._advance(journal, advisor)
        return journal.run

    async def resume(
        self,
        run_id: str,
        reply: Any = None,
        *,
        answers: Mapping[str, Any] | None = None,
        retry: bool = False,
    ) -> Run:
        """Go on with a saved run.

        `answers` holds values by question id. `reply` answers the first open question; with a
        model, text may also answer others, revise the plan or start a new discussion. `retry`
        makes failed calls again. A reply that does not fit raises, and changes nothing.
        """
        with (
            self._runs.reopen(run_id, self._observer) as journal,
            self._advisor(journal) as advisor,
        ):
            run = journal.run
            remaining = [s.step for s in run.steps.values() if retry or s.status not in FINISHED]
            check_plan(run.plan.model_copy(update={"steps": remaining}), self._graph)
            changes = _answered(run, answers or {})
            if reply is not None:
                changes += await _understood(run, reply, advisor, set(answers or {}))
            if retry:
                changes.append(events.Retried())
            if run.digression is not None:
                changes.insert(0, events.Digressed())
            for change in changes:
                journal.record(change)
            if run.digression is None:
                await self._advance(journal, advisor)
        return run

    async def _advance(self, journal: Journal, advisor: Advisor | None) -> None:
        chooser = advisor.choose if advisor else None
        await Executor(journal, self._graph, self._invoker, self._limits, chooser).advance()
        is_due = journal.run.status in FINISHED and journal.run.answer is None
        if advisor and is_due and (answer := await advisor.conclude()):
            journal.record(events.Concluded(answer=answer))
        await journal.sync()

    @contextmanager
    def _advisor(self, journal: Journal) -> Iterator[Advisor | None]:
        """Tokens are counted even where the model's replies were of no use."""
        if self._model is None:
            yield None
            return
        before = Tokens.of(self._model.usage)
        try:
            yield Advisor(self._model, self._graph, journal.run)
        finally:
            if (spent := Tokens.of(self._model.usage).plus(before, -1)).calls:
                journal.record(events.Spent(usage=spent))


def _answered(run: Run, answers: Mapping[str, Any]) -> list[events.Event]:
    questions = {question.id: question for question in run.questions}
    for name in answers:
        if name not in questions:
            known = ", ".join(questions) or "none"
            raise TooldepsError(f"Run {run.id} has no open question {name!r}. Open: {known}.")
    return [_answer(questions[name], value) for name, value in answers.items()]


def _answer(question: Question, reply: Any) -> events.Answered:
    try:
        return events.Answered(key=question.key, value=read_reply(question, reply))
    except ValueError as error:
        raise TooldepsError(f"That does not answer {question.id}: {error}.") from None


async def _understood(
    run: Run, reply: Any, advisor: Advisor | None, settled: set[str]
) -> list[events.Event]:
    first = next((question for question in run.questions if question.id not in settled), None)
    if isinstance(reply, str) and not reply.strip():
        raise TooldepsError("The reply is empty.")
    if advisor is None or not isinstance(reply, str) or (first and _is_plain(first, reply)):
        if first is None:
            raise TooldepsError(f"Run {run.id} has no open question. Only a model can revise it.")
        return [_answer(first, reply)]
    reading = await advisor.interpret(reply)
    if reading.intent == "new_discussion":
        return [events.Digressed(reply=reply)]
    if reading.intent == "revise":
        return [events.Revised(reply=reply, plan=await advisor.revise(reply))]
    questions = {question.id: question for question in run.questions}
    answers = {each.question: each.value for each in reading.answers}
    for name, value in answers.items():
        # A misread reply must not be able to start a write.
        is_consent = questions[name].kind in ("approval", "uncertain")
        if is_consent and read_reply(questions[name], value) not in ("no", "skip"):
            _answer(questions[name], reply)
    return _answered(run, answers)


def _is_plain(question: Question, reply: str) -> bool:
    """Whether a reply can only be an answer. Several words fit any text input, so prove nothing."""
    try:
        read_reply(question, reply)
    except ValueError:
        return False
    schema = question.reply_schema
    takes_any_text = "enum" not in schema and (
        not stated_types(schema) or bool(stated_types(schema) & {"string", "array"})
    )
    return bool(question.options) or not takes_any_text or len(reply.split()) == 1
