"""The LLM matcher: a model names the sources of a tool's inputs, and rejects weak guesses."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from tooldeps.clients.chat_model import ModelClient, ModelError, ModelUnavailableError, Usage
from tooldeps.evidence.model.answers import (
    Answer,
    read_answers,
    write_answers,
)
from tooldeps.evidence.model.prompt import SYSTEM, BatchReply, QuestionBatch, calls_for
from tooldeps.evidence.model.question import ModelQuestion
from tooldeps.evidence.model.report import CostEstimate, ModelReport
from tooldeps.inference.seam import Evidence
from tooldeps.storage.cache import JsonCache, content_key
from tooldeps.storage.records import checked
from tooldeps.support.concurrency import run_to_completion

CONFIDENCE = 0.75
_FAILURES_BEFORE_GIVING_UP = 4


class ModelMatcher:
    """Answers each question from the answers file, else the cache, else the model.

    With no client it only replays. A question that gets no answer is skipped, never an error.
    `announce` is told the cost before the first call.
    """

    def __init__(
        self,
        client: ModelClient | None,
        *,
        answers: Path | None,
        concurrency: int,
        announce: Callable[[str], None],
    ) -> None:
        self._client = client
        self._path = answers
        self._concurrency = concurrency
        self._announce = announce
        saved = read_answers(answers) if answers and (client is None or answers.exists()) else []
        self._saved = {answer.key: answer for answer in saved}
        self._answered: dict[ModelQuestion, Answer] = {}
        self._failures_in_a_row = 0
        self._given_up: str | None = None
        self.report = (
            ModelReport(client.model, client.usage) if client else ModelReport(None, Usage())
        )

    def ask(self, questions: Sequence[ModelQuestion]) -> list[Evidence]:
        self._answered = {}
        pending = [each for each in questions if not self._replay(each) and each.is_open]
        if self._client is None:
            for question in pending:
                self._skip(question, f"{self._path} has no answer, and no model was named")
        elif pending:
            run_to_completion(self._ask_all(self._client, pending))
        evidence = [
            each
            for question in questions
            if (answer := self._answered.get(question))
            for each in _evidence(question, answer)
        ]
        self.report.picked += sum(len(each.picks) for each in self._answered.values())
        self.report.rejected += sum(len(each.rejects) for each in self._answered.values())
        return evidence

    def save_answers(self) -> None:
        """A new answer replaces that input's line. No other line is dropped."""
        if self._path and self._client:
            current = {answer.key: answer for answer in self._answered.values()}
            write_answers(self._path, (self._saved | current).values())

    def _replay(self, question: ModelQuestion) -> bool:
        answer = self._saved.get((question.tool.slug, question.input, question.path or ""))
        if answer is None or (self._client and answer.model != self._client.model):
            return False
        if not answer.fits(question):
            return False
        self._answered[question] = answer  # it stands if asking again fails
        if self._client and not answer.is_final(question):
            return False
        self.report.replayed += 1
        return True

    async def _ask_all(self, client: ModelClient, questions: Sequence[ModelQuestion]) -> None:
        async def work(queue: Iterator[QuestionBatch]) -> None:
            for call in queue:
                await self._ask_one(client, cache, call)

        with JsonCache("model-answers") as cache:
            calls = calls_for(q for q in questions if not self._recall(q, client, cache))
            if calls:
                self.report.estimate = _estimate(calls, client)
                self._announce(self.report.estimate.line(client.model, client.max_calls))
            queue = iter(calls)
            await asyncio.gather(*(work(queue) for _ in range(self._concurrency)))

    def _recall(self, question: ModelQuestion, client: ModelClient, cache: JsonCache) -> bool:
        if (record := cache.get(_cache_key(client, question))) is None:
            return False
        answer = checked(Answer, record, f"{cache.path}: a damaged answer; delete the folder")
        if not (answer.fits(question) and answer.is_final(question)):
            return False
        self._answered[question] = answer
        self.report.cached += 1
        return True

    async def _ask_one(self, client: ModelClient, cache: JsonCache, call: QuestionBatch) -> None:
        unanswered = dict.fromkeys(call.questions)

        def take(reply: BatchReply) -> None:
            """Keep each sound answer at once: neither a bad one nor an interrupt wastes it."""
            faults = []
            for question, answer in call.read(reply, client.model).items():
                if question not in unanswered:
                    continue
                if isinstance(answer, str):
                    faults.append(answer)
                    continue
                cache.set(_cache_key(client, question), answer.model_dump())
                self._answered[question] = answer
                self.report.asked += 1
                del unanswered[question]
            if faults:
                raise ValueError("; ".join(faults))

        cause = self._given_up
        if cause is None:
            try:
                await client.ask(SYSTEM, call.prompt, BatchReply, validate=take)
            except ModelError as error:
                cause = str(error)
                self._failures_in_a_row += 1
                if isinstance(error, ModelUnavailableError):
                    self._given_up = cause
            if len(unanswered) < len(call.questions):
                self._failures_in_a_row = 0
            elif self._failures_in_a_row >= _FAILURES_BEFORE_GIVING_UP:
                self._given_up = cause
        for question in unanswered:
            self._skip(question, cause or "")

    def _skip(self, question: ModelQuestion, cause: str) -> None:
        self.report.skipped.append((question.tool.slug, question.name, cause))


def _cache_key(client: ModelClient, question: ModelQuestion) -> str:
    return content_key([client.model, question.digest])


def _estimate(calls: Sequence[QuestionBatch], client: ModelClient) -> CostEstimate:
    tokens = sum(call.tokens_in for call in calls), sum(call.tokens_out for call in calls)
    questions = sum(len(call.questions) for call in calls)
    return CostEstimate(questions, len(calls), *tokens, client.list_price(*tokens))


def _evidence(question: ModelQuestion, answer: Answer) -> Iterator[Evidence]:
    def said(producer: str, reason: str) -> Evidence:
        slug, name = question.tool.slug, question.input
        return Evidence(producer, slug, name, "llm", CONFIDENCE, reason, input_path=question.path)

    for place, pick in enumerate(answer.picks):
        claim = said(pick.tool, f"a model picked {pick.tool} as a source of {question.name}")
        for when in question.whens:
            yield claim._replace(
                score=float(len(answer.picks) - place),
                with_arguments=pick.arguments,
                when=when,
                objection=question.objection(pick.tool, pick.arguments),
            )
    for each in answer.rejects:
        yield said(each.tool, "it was a weak link, and a model rejected it")._replace(against=True)
