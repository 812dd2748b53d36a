"""The LLM matcher: a model picks a producer from a short list, or abstains."""

import asyncio
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tooldeps.clients.chat_model import ModelClient, ModelError, ModelUnavailableError, Usage
from tooldeps.matchers.llm.answers import Answer, read_answers, write_answers
from tooldeps.matchers.llm.prompt import ABSTAIN, SYSTEM, prompt_for, reply_type_for
from tooldeps.matchers.llm.question import ModelQuestion
from tooldeps.matchers.seam import Evidence
from tooldeps.support.cache import JsonCache, content_key
from tooldeps.support.concurrency import run_to_completion

CONFIDENCE = 0.75
_FAILURES_BEFORE_GIVING_UP = 4


@dataclass(slots=True)
class ModelReport:
    """What became of the questions of one build."""

    model: str | None
    usage: Usage
    replayed: int = 0
    cached: int = 0
    asked: int = 0
    picked: int = 0
    skipped: list[tuple[str, str, str]] = field(default_factory=list)  # tool, input, cause

    @property
    def questions(self) -> int:
        return self.replayed + self.cached + self.asked + len(self.skipped)

    @property
    def warnings(self) -> list[str]:
        if not self.skipped:
            return []
        tool, name, _ = min(self.skipped)
        causes = Counter(cause for _, _, cause in self.skipped).most_common(2)
        return [
            f"skipped {len(self.skipped)} of {self.questions} questions for the model, such as "
            f"{tool} [{name}]: {'; '.join(cause for cause, _ in causes)}"
        ]

    def summary(self) -> str:
        return (
            f"Model: {self.questions:,} questions ({self.asked:,} answered, "
            f"{self.cached:,} cached, "
            f"{self.replayed:,} replayed, {len(self.skipped):,} skipped), {self.picked:,} picks; "
            f"{self.usage.calls:,} calls, {self.usage.prompt_tokens:,} tokens in, "
            f"{self.usage.completion_tokens:,} out"
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "model": self.model,
            "questions": self.questions,
            "answered": self.asked,
            "cached": self.cached,
            "replayed": self.replayed,
            "picks": self.picked,
            "calls": self.usage.calls,
            "promptTokens": self.usage.prompt_tokens,
            "completionTokens": self.usage.completion_tokens,
            "skipped": [
                {"tool": tool, "input": name, "reason": cause}
                for tool, name, cause in sorted(self.skipped)
            ],
        }


class ModelMatcher:
    """Answers each question from the answers file, else the cache, else the model.

    With no client it only replays. A question that gets no answer is skipped, never an error.
    """

    def __init__(self, client: ModelClient | None, *, answers: Path | None, concurrency: int):
        self._client = client
        self._path = answers
        self._concurrency = concurrency
        saved = read_answers(answers) if answers and (client is None or answers.exists()) else []
        self._answers = {(answer.tool, answer.input): answer for answer in saved}
        self._picks: list[tuple[ModelQuestion, str]] = []
        self._failures_in_a_row = 0
        self._given_up: str | None = None
        self.report = (
            ModelReport(client.model, client.usage) if client else ModelReport(None, Usage())
        )

    def ask(self, questions: Sequence[ModelQuestion]) -> list[Evidence]:
        self._picks = []
        pending = [question for question in questions if not self._replay(question)]
        if self._client is None:
            for question in pending:
                self._skip(question, f"{self._path} has no answer, and no model was named")
        elif pending:
            # If the cap is reached, it should be the optional inputs that go without.
            pending.sort(key=lambda q: (q.input not in q.tool.required, q.tool.slug, q.input))
            run_to_completion(self._ask_all(self._client, pending))
        self.report.picked += len(self._picks)
        evidence = [_evidence(question, producer) for question, producer in self._picks]
        return sorted(evidence, key=lambda each: (each.consumer, each.input))

    def save_answers(self) -> None:
        """A new answer replaces that input's line. No other line is dropped."""
        if self._path and self._client:
            write_answers(self._path, self._answers.values())

    def _replay(self, question: ModelQuestion) -> bool:
        answer = self._answers.get((question.tool.slug, question.input))
        if (
            answer is None
            or (self._client is not None and answer.model != self._client.model)
            or answer.question != _digest(question)
            or not _is_allowed(question, answer.producer)
        ):
            return False
        self.report.replayed += 1
        if answer.producer is not None:
            self._picks.append((question, answer.producer))
        return True

    async def _ask_all(self, client: ModelClient, questions: Sequence[ModelQuestion]) -> None:
        async def work(queue: Iterator[ModelQuestion]) -> None:
            for question in queue:
                await self._ask_one(client, cache, question)

        with JsonCache("answers") as cache:
            queue = iter(questions)
            await asyncio.gather(*(work(queue) for _ in range(self._concurrency)))

    async def _ask_one(
        self, client: ModelClient, cache: JsonCache, question: ModelQuestion
    ) -> None:
        digest = _digest(question)
        key = content_key([client.model, digest])
        if (cached := cache.get(key)) is not None:
            producer = cached["producer"]
            self.report.cached += 1
        else:
            try:
                producer = await self._call(client, question)
            except ModelError as error:
                self._skip(question, str(error))
                return
            cache.set(key, {"producer": producer})  # at once, so that an interrupt wastes nothing
            self.report.asked += 1
        slug, name = question.tool.slug, question.input
        self._answers[slug, name] = Answer(
            version=1, tool=slug, input=name, producer=producer, model=client.model, question=digest
        )
        if producer is not None:
            self._picks.append((question, producer))

    async def _call(self, client: ModelClient, question: ModelQuestion) -> str | None:
        if self._given_up:
            raise ModelError(self._given_up)
        try:
            reply = await client.ask(SYSTEM, prompt_for(question), reply_type_for(question))
        except ModelError as error:
            self._failures_in_a_row += 1
            hopeless = self._failures_in_a_row >= _FAILURES_BEFORE_GIVING_UP
            if hopeless or isinstance(error, ModelUnavailableError):
                self._given_up = str(error)
            raise
        self._failures_in_a_row = 0
        return None if reply.producer == ABSTAIN else reply.producer

    def _skip(self, question: ModelQuestion, cause: str) -> None:
        self.report.skipped.append((question.tool.slug, question.input, cause))


def _digest(question: ModelQuestion) -> str:
    return content_key([SYSTEM, prompt_for(question)])[:32]


def _is_allowed(question: ModelQuestion, producer: str | None) -> bool:
    return producer is None or any(tool.slug == producer for tool in question.shortlist)


def _evidence(question: ModelQuestion, producer: str) -> Evidence:
    reason = f"a model picked {producer} from a short list as the source of {question.input}"
    return Evidence(producer, question.tool.slug, question.input, "llm", CONFIDENCE, reason)
