"""The LLM matcher: a model says where each kind of value comes from, and may overrule inference."""

import asyncio
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from pydantic import ValidationError

from tooldeps.catalog import Tool
from tooldeps.clients.chat_model import ModelClient, ModelError, ModelUnavailableError, Usage
from tooldeps.errors import TooldepsError
from tooldeps.evidence.model.answers import Answer, AnswerKey, read_answers, write_answers
from tooldeps.evidence.model.prompt import INSTRUCTIONS, Sheet, sheets
from tooldeps.evidence.model.question import ModelQuestion, ValueKind, kinds_of, mark_of
from tooldeps.evidence.model.replies import (
    EffectReply,
    KindReply,
    SheetReply,
    answers_to,
    objects_in,
    questions_named,
)
from tooldeps.evidence.model.report import CostEstimate, ModelReport
from tooldeps.inference.seam import ANY_PRODUCER, Evidence
from tooldeps.storage.cache import JsonCache, content_key
from tooldeps.storage.files import read_text
from tooldeps.storage.records import checked, faults_of
from tooldeps.support.concurrency import run_to_completion
from tooldeps.support.tokens import estimated_tokens

CONFIDENCE = 0.75
PASTED = "pasted"  # in place of a model's name
# The most questions, and characters of tools, in one call and in one part of a file.
_IN_A_CALL, _IN_A_FILE = (80, 32_000), (10**6, 320_000)
_WRITING = ("writ", "creat", "updat", "delet")
_TOKENS_AN_ANSWER = 40
_FAILURES_BEFORE_GIVING_UP = 4


class ModelMatcher:
    """Answers each question from the answers file, else pasted replies, the cache or the model.

    A question that gets no answer stays open, and is never an error. `announce` is told the cost
    before the first call. With `may_be_new`, the answers file is made if it is not there.
    """

    def __init__(
        self,
        client: ModelClient | None,
        *,
        answers: Path | None,
        replies: Sequence[Path] = (),
        may_be_new: bool,
        concurrency: int,
        announce: Callable[[str], None],
    ) -> None:
        self._client, self._path = client, answers
        self._concurrency, self._announce = concurrency, announce
        self._replies = {path: read_text(path) for path in replies}
        self._may_be_new = may_be_new
        saved = read_answers(answers) if answers and (not may_be_new or answers.exists()) else []
        self._saved = {answer.key: answer for answer in saved}
        self._new: dict[AnswerKey, Answer] = {}
        self._answered: dict[AnswerKey, Answer] = {}
        self._tools: dict[str, Tool] = {}
        self._open: list[ModelQuestion] = []
        self._failures_in_a_row = 0
        self._given_up: str | None = None
        self.report = (
            ModelReport(client.model, client.usage) if client else ModelReport(None, Usage())
        )

    def ask(
        self, questions: Sequence[ModelQuestion], tools: Mapping[str, Tool]
    ) -> tuple[list[Evidence], list[str]]:
        """The evidence, and the tools that were said to write."""
        self._tools = dict(tools)
        pending = [each for each in questions if not self._replay(each) and each.is_open]
        if self._replies:
            self._take_pasted(kinds_of(pending), kinds_of(q for q in questions if q.is_open))
        if self._client and (rest := [each for each in pending if _key(each) not in self._new]):
            run_to_completion(self._ask_all(self._client, rest))
        self._answered |= self._new
        pending_keys = set(map(_key, pending))
        self.report.replayed = len(self._answered.keys() - self._new.keys() - pending_keys)
        self._open = [each for each in pending if _key(each) not in self._new]
        self.report.open = len(self._open)
        said = [
            (each, self._answered[key])
            for each in questions
            if (key := _key(each)) in self._answered
        ]
        self.report.picked = sum(len(answer.picks) for _, answer in said)
        self.report.rejected = sum(len(a.rejects) + (a.resolution == "user") for _, a in said)
        # New wording is no evidence that a tool has stopped writing.
        kept = (self._saved | self._new).values()
        writers = [each.tool for each in kept if each.writes and each.tool in tools]
        return [each for pair in said for each in _evidence(*pair)], writers

    def questions_text(self) -> str:
        """What is still open, as text that stands by itself."""
        parts = [each.text for each in sheets(kinds_of(self._open), *_IN_A_FILE)]
        return "\n".join([INSTRUCTIONS, *parts]) if parts else "No input is open.\n"

    def save_answers(self) -> None:
        """A new answer replaces that input's line. No other line is dropped."""
        if self._path and self._may_be_new and (self._new or not self._path.exists()):
            write_answers(self._path, (self._saved | self._new).values())

    def _replay(self, question: ModelQuestion) -> bool:
        answer = self._saved.get(_key(question))
        is_others = answer and self._client and answer.model not in (self._client.model, PASTED)
        if answer is None or is_others or not answer.fits(question):
            return False
        self._answered[answer.key] = answer  # it stands if asking again fails
        return answer.is_final(question)

    def _take_pasted(self, pending: Sequence[ValueKind], every: Sequence[ValueKind]) -> None:
        """A reply may also be to a question that an earlier part of it has already closed."""
        kinds = {kind.id: kind for kind in (*every, *pending)}
        for path, text in self._replies.items():
            found = [each for each in objects_in(text) if str(each) not in _EXAMPLES]
            if not found:
                raise TooldepsError(
                    f'{path}: no answer in it. Each is JSON such as {{"q": ..., "from": ...}}.'
                )
            read = {str(each.get("q")) for each in found}
            for name in (each for each in questions_named(text) if each in kinds.keys() - read):
                self.report.refuse(f"{name}: its answer is cut off, or is not valid JSON")
            for each in found:
                try:
                    if "q" not in each:
                        self._take_effect(EffectReply.model_validate(each), PASTED)
                    elif kind := kinds.get(str(each["q"])):
                        self._take(kind, KindReply.model_validate(each), PASTED)
                    else:
                        self.report.refuse(f"{str(each['q'])[:40]}: no such question is open")
                except ValidationError as error:
                    self.report.refuse(
                        f"{str(each.get('q', 'an effect'))[:40]}: {faults_of(error)}"
                    )

    def _take(self, kind: ValueKind, reply: KindReply, model: str) -> list[Answer]:
        answers, faults = answers_to(kind, reply, model)
        self.report.asked += sum(each.key not in self._new for each in answers)
        self._new |= {each.key: each for each in answers}
        for fault in faults:
            self.report.refuse(fault)
        return answers

    def _take_effect(self, reply: EffectReply, model: str) -> None:
        if (tool := self._tools.get(reply.tool)) is None:
            self.report.refuse(f"no tool is named {reply.tool[:80]!r}")
        elif not reply.effect.lower().startswith(_WRITING):
            self.report.refuse(f"{tool.slug}: only a rule can make a tool a read")
        else:
            mark = mark_of(tool)
            answer = Answer(
                version=3, tool=tool.slug, input="", writes=True, model=model, question=mark
            )
            self._new[answer.key] = answer

    async def _ask_all(self, client: ModelClient, questions: Sequence[ModelQuestion]) -> None:
        async def work(queue: Iterator[Sheet]) -> None:
            for sheet in queue:
                await self._ask_one(client, cache, sheet)

        with JsonCache("model-answers") as cache:
            unknown = [each for each in questions if not self._recall(each, client, cache)]
            if calls := list(sheets(kinds_of(unknown), *_IN_A_CALL)):
                self.report.estimate = _estimate(calls, client)
                self._announce(self.report.estimate.line(client.model, client.max_calls))
            queue = iter(calls)
            await asyncio.gather(*(work(queue) for _ in range(self._concurrency)))

    def _recall(self, question: ModelQuestion, client: ModelClient, cache: JsonCache) -> bool:
        fault = f"{cache.path}: a damaged answer; delete the folder"
        if effect := cache.get(_cache_key(client, mark_of(question.tool))):
            self._new[question.tool.slug, "", ""] = checked(Answer, effect, fault)
        if (record := cache.get(_cache_key(client, question.digest))) is None:
            return False
        answer = checked(Answer, record, fault)
        if is_good := answer.fits(question) and answer.is_final(question):
            self._new[answer.key] = answer
            self.report.cached += 1
        return is_good

    async def _ask_one(self, client: ModelClient, cache: JsonCache, sheet: Sheet) -> None:
        unanswered = {kind.id: kind for kind in sheet.kinds}

        def take(reply: SheetReply) -> None:
            """Keep each sound answer at once: neither a bad one nor an interrupt wastes it."""
            known = len(self.report.refused)
            for effect in reply.effects:
                self._take_effect(effect, client.model)
                if answer := self._new.get((effect.tool, "", "")):
                    cache.set(_cache_key(client, answer.question), answer.model_dump())
            for each in (each for each in reply.answers if each.q in unanswered):
                for answer in self._take(unanswered[each.q], each, client.model):
                    cache.set(_cache_key(client, answer.question), answer.model_dump())
                    unanswered.pop(each.q, None)
            if unanswered:
                faults = [*self.report.refused[known:], f"still open: {', '.join(unanswered)}"]
                raise ValueError("; ".join(faults))

        cause = self._given_up
        if cause is None:
            try:
                await client.ask(INSTRUCTIONS, sheet.text, SheetReply, validate=take)
            except ModelError as error:
                cause = str(error)
                self._failures_in_a_row += 1
                if isinstance(error, ModelUnavailableError):
                    self._given_up = cause
            if len(unanswered) < len(sheet.kinds):
                self._failures_in_a_row = 0
            elif self._failures_in_a_row >= _FAILURES_BEFORE_GIVING_UP:
                self._given_up = cause
        for question in (each for kind in unanswered.values() for each in kind.members):
            self.report.skipped.append((question.tool.slug, question.name, cause or ""))


# A pasted conversation may hold the instructions too.
_EXAMPLES = set(map(str, objects_in(INSTRUCTIONS)))


def _key(question: ModelQuestion) -> AnswerKey:
    return question.tool.slug, question.input, question.path or ""


def _cache_key(client: ModelClient, digest: str) -> str:
    return content_key([client.model, digest])


def _estimate(calls: Sequence[Sheet], client: ModelClient) -> CostEstimate:
    kinds = [kind for call in calls for kind in call.kinds]
    tokens_in = sum(estimated_tokens(INSTRUCTIONS + call.text) for call in calls)
    tokens = tokens_in, _TOKENS_AN_ANSWER * len(kinds)
    inputs = sum(len(kind.members) for kind in kinds)
    return CostEstimate(inputs, len(calls), *tokens, client.list_price(*tokens))


def _evidence(question: ModelQuestion, answer: Answer) -> Iterator[Evidence]:
    def said(producer: str, reason: str) -> Evidence:
        slug, name = question.tool.slug, question.input
        return Evidence(producer, slug, name, "llm", CONFIDENCE, reason, input_path=question.path)

    for place, pick in enumerate(answer.picks):
        claim = said(pick.tool, f"a model picked {pick.tool} as a source of {question.name}")
        field = pick.current_field(question)
        for when in question.whens:
            yield claim._replace(
                score=float(len(answer.picks) - place),
                output_path=field,
                many="*" in field if field else None,
                with_arguments=pick.arguments,
                when=when,
                objection=question.objection(pick.tool, pick.arguments),
                entity=answer.entity and answer.entity.lower().replace("_", " "),
            )
    for each in answer.rejects:
        yield said(each.tool, "a model rejected it")._replace(against=True)
    if answer.resolution:
        why = (
            "a model named other producers"
            if answer.picks
            else "a model said that no tool yields it"
        )
        yield said(ANY_PRODUCER, why)._replace(against=True, resolution=answer.resolution)
