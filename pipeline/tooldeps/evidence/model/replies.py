"""Parses a model's reply, and validates it against the catalog."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Literal

from pydantic import BaseModel, Field, field_validator

from tooldeps.catalog import Resolution, Tool
from tooldeps.evidence.model.answers import Answer, NamedSource
from tooldeps.evidence.model.question import ModelQuestion, ValueKind
from tooldeps.inference.profiles import Profile
from tooldeps.results.result_fields import is_plain, layout_of
from tooldeps.schemas.validator import fault_in

_RESOLUTIONS: dict[str, Resolution] = {"tool": "tool", "either": "tool_or_user", "user": "user"}
_ENTITY = re.compile(r"[^\W_]{1,24}(?:[ _-][^\W_]{1,24}){0,3}")
_OPENING = re.compile(r'\{\s*"')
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


class KindReply(BaseModel):
    q: str
    origin: Literal["tool", "either", "user", "unsure"] = Field(alias="from")
    entity: str | None = None
    producers: list[ProducerReply] | None = None

    @field_validator("producers", mode="before")
    @classmethod
    def _names_will_do(cls, given: Any) -> Any:
        items = given if isinstance(given, list) else []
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


def answers_to(kind: ValueKind, reply: KindReply, model: str) -> tuple[list[Answer], list[str]]:
    """An answer for each input of the kind, and what was refused, with the cause."""
    answers = []
    faults: dict[str, None] = {}
    offered = (reply.producers or []) if reply.origin in ("tool", "either") else []
    entity = reply.entity if reply.entity and _ENTITY.fullmatch(reply.entity) else None
    for question in kind.members:
        picks = []
        meant = [each for each in offered if not each.serves or question.tool.slug in each.serves]
        for each in meant:
            pick, fault = _checked(each, question)
            picks += [pick] if pick else []
            faults[fault] = None
        # With every producer refused, the model's word is no reason to drop the inferred ones.
        resolution = _RESOLUTIONS.get(reply.origin) if picks or not offered else None
        if picks or not meant or any(each.tool in question.toolkit.operations for each in meant):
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
    field = reply.field if reply.field and _may_have(chosen[0], reply.field) else None
    fault = f"{tool.slug} declares no such field, so it was left out" * (
        bool(reply.field) and not field
    )
    return NamedSource.of(tool, arguments, field), fault


def _is_offered(tool: Tool, name: str, value: Any) -> bool:
    """Only a choice that the schema offers: free text from a model must not reach a call."""
    schema = tool.inputs.get(name, {})
    is_choice = isinstance(value, bool) or "enum" in schema or "const" in schema
    return bool(schema) and is_choice and not fault_in(value, tool.standalone(schema))


def _may_have(producer: Profile, path: str) -> bool:
    if len(path) > 200 or not is_plain(path) or not re.fullmatch(r"[\w$.*@\[\]' -]+", path):
        return False
    declared = {layout_of(each.path) for each in producer.output.fields if is_plain(each.path)}
    return not producer.output.complete or layout_of(path) in declared
