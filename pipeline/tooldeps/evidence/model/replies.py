"""Parses a model's reply, and validates it against the catalog."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Literal

from pydantic import AliasChoices, BaseModel, Field, field_validator

from tooldeps.catalog import Resolution, Tool
from tooldeps.evidence.model.answers import Answer, NamedSource, may_have
from tooldeps.evidence.model.question import ModelQuestion, ValueKind
from tooldeps.schemas.validator import fault_in

_RESOLUTIONS: dict[str, Resolution] = {"tool": "tool", "either": "tool_or_user", "user": "user"}
_ENTITY = re.compile(r"[^\W_]{1,24}(?:[ _-][^\W_]{1,24}){0,3}")
_OPENING = re.compile(r'\{\s*"')
_QUESTION = re.compile(r"""\bq["']?\s*:\s*["']?(q[0-9a-f]{6})\b""")
# Chats and word processors curl quotes, and Markdown escapes brackets and underscores.
_CURLY = str.maketrans("\u201c\u201d\u00a0", '"" ')
_MARKDOWN_ESCAPE = re.compile(r"(?<!\\)\\([_*\[\]$])")
_TRAILING_COMMA = re.compile(r",\s*(?=[\]}])")
_MOST_PICKS = 3


class ProducerReply(BaseModel):
    tool: str
    field: str | None = None
    arguments: dict[str, Any] | None = Field(None, alias="with")
    serves: list[str] | None = Field(None, alias="for")

    @field_validator("serves", mode="before")
    @classmethod
    def _one_will_do(cls, given: Any) -> Any:
        return [given] if isinstance(given, str) else given

    @field_validator("field")
    @classmethod
    def _as_json_path(cls, given: str | None) -> str | None:
        """Models also write `boards[].id` for `$.boards[*].id`."""
        if not given:
            return None
        root = "" if given[0] == "$" else "$" if given[0] in ".[" else "$."
        return root + given.replace("[]", "[*]")


class KindReply(BaseModel):
    q: str
    origin: Literal["tool", "either", "user", "unsure"] = Field(alias="from")
    entity: str | None = None
    producers: list[ProducerReply] | None = Field(
        None, validation_alias=AliasChoices("producers", "producer")
    )

    @field_validator("producers", mode="before")
    @classmethod
    def _names_will_do(cls, given: Any) -> Any:
        items = given if isinstance(given, list) else [given] * bool(given)
        return [{"tool": each} if isinstance(each, str) else each for each in items]


class EffectReply(BaseModel):
    tool: str
    effect: str


class SheetReply(BaseModel):
    """What a model behind an API is asked for."""

    answers: list[KindReply]
    effects: list[EffectReply] = []


def objects_in(text: str) -> Iterator[dict[str, Any]]:
    """Each whole answer in pasted text, whatever fences, talk or cut-off lines lie around it."""
    text = _TRAILING_COMMA.sub("", _MARKDOWN_ESCAPE.sub(r"\1", text.translate(_CURLY)))
    decoder, done = json.JSONDecoder(), 0
    for opening in _OPENING.finditer(text):
        if opening.start() >= done:
            with suppress(ValueError, RecursionError):
                found, end = decoder.raw_decode(text, opening.start())
                if "q" in found or "effect" in found:
                    done = end
                    yield found


def questions_named(text: str) -> list[str]:
    """The ids of the questions that a text sets out to answer, even in broken JSON."""
    return _QUESTION.findall(text.translate(_CURLY))


def answers_to(kind: ValueKind, reply: KindReply, model: str) -> tuple[list[Answer], list[str]]:
    """An answer for each input of the kind, and what was refused, with the cause.

    An input that is left with no producer gets no answer, so it stays open and keeps its links.
    """
    answers = []
    needs_producer = reply.origin in ("tool", "either")
    offered = (reply.producers or []) if needs_producer else []
    entity = reply.entity if reply.entity and _ENTITY.fullmatch(reply.entity) else None
    faults = dict.fromkeys(["it names no producer"] * (needs_producer and not offered))
    asked_about = {question.tool.slug for question in kind.members}
    for each in offered:
        if each.serves and asked_about.isdisjoint(each.serves):
            faults[f'"for" names no tool that was asked about: {each.serves[0][:80]!r}'] = None
    for question in kind.members:
        picks = []
        meant = [each for each in offered if not each.serves or question.tool.slug in each.serves]
        for each in meant:
            pick, fault = _checked(each, question)
            picks += [pick] if pick else []
            faults[fault] = None
        if picks or not needs_producer:
            resolution = _RESOLUTIONS.get(reply.origin)
            answers.append(Answer.to(question, model, picks[:_MOST_PICKS], resolution, entity))
    return answers, [f"{kind.id} ({kind.members[0].name}): {each}" for each in faults if each]


def _checked(reply: ProducerReply, question: ModelQuestion) -> tuple[NamedSource | None, str]:
    operations = question.toolkit.operations.get(reply.tool)
    if not operations:
        return None, f"no tool is named {reply.tool[:80]!r}"
    tool, given = operations[0].whole, reply.arguments or {}
    arguments = {name: value for name, value in given.items() if _is_offered(tool, name, value)}
    chosen = [each for each in operations if each.arguments.items() <= given.items()]
    if not chosen:
        return None, f'{tool.slug} needs "with", to pick one of its operations'
    arguments |= chosen[0].arguments
    if objection := question.objection(tool.slug, chosen[0].arguments):
        return None, f"{tool.slug}: {objection}"
    field = reply.field if reply.field and may_have(chosen[0], reply.field) else None
    fault = f"{tool.slug} declares no such field, so it was left out" * (
        bool(reply.field) and not field
    )
    return NamedSource.of(tool, arguments, field), fault


def _is_offered(tool: Tool, name: str, value: Any) -> bool:
    """Only a choice that the schema offers: free text from a model must not reach a call."""
    schema = tool.inputs.get(name, {})
    is_choice = isinstance(value, bool) or "enum" in schema or "const" in schema
    return bool(schema) and is_choice and not fault_in(value, tool.standalone(schema))
