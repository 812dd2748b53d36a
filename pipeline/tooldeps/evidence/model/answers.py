"""A model's answers as JSON lines, to commit and to replay with no key."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel

from tooldeps.catalog import Resolution, Tool
from tooldeps.evidence.model.question import ModelQuestion, mark_of
from tooldeps.inference.profiles import Profile
from tooldeps.results.result_fields import is_plain, layout_of
from tooldeps.storage.files import read_json_lines, write_atomically
from tooldeps.storage.records import checked
from tooldeps.storage.versions import require_version

ANSWERS_VERSION = 3

AnswerKey = tuple[str, str, str]  # a tool, its input, and the path of a nested value


class NamedSource(BaseModel, frozen=True):
    tool: str
    arguments: Mapping[str, Any] = {}  # those that pick its operation
    mark: str = ""  # a digest of its description

    field: str | None = None  # JSONPath into its result

    @classmethod
    def of(cls, tool: Tool, arguments: Mapping[str, Any], field: str | None) -> Self:
        return cls(tool=tool.slug, arguments=arguments, mark=mark_of(tool), field=field)

    def is_current(self, question: ModelQuestion) -> bool:
        operations = question.toolkit.operations.get(self.tool, ())
        is_offered = any(each.arguments.items() <= self.arguments.items() for each in operations)
        is_same = any(self.mark in ("", mark_of(each.whole)) for each in operations)
        return is_same and (is_offered or not self.arguments)

    def current_field(self, question: ModelQuestion) -> str | None:
        """The field, for as long as the tool's declared result has it."""
        operations = question.toolkit.operations.get(self.tool, ())
        is_there = self.field and any(may_have(each, self.field) for each in operations)
        return self.field if is_there else None


def may_have(producer: Profile, path: str) -> bool:
    if len(path) > 200 or not is_plain(path) or not re.fullmatch(r"[\w$.*@\[\]' -]+", path):
        return False
    declared = {layout_of(each.path) for each in producer.output.fields if is_plain(each.path)}
    return not producer.output.complete or layout_of(path) in declared


class Answer(BaseModel, frozen=True):
    """It holds names and digests, and none of the catalog's text."""

    version: Literal[2, 3]
    tool: str
    input: str
    path: str | None = None
    picks: tuple[NamedSource, ...] = ()  # best first; none where the model abstained
    rejects: tuple[NamedSource, ...] = ()  # in version 2, the inferred links that it rejected
    resolution: Resolution | None = None  # where given, `picks` replace the inferred links
    entity: str | None = None
    writes: bool = False  # for a line with no `input`: the tool changes something
    model: str
    # An answer that was converted from version 1 has no digests, and holds by its names alone.
    question: str = ""  # a digest of the tool's description and the input's schema
    offer: str = ""  # a digest of what there was to choose from

    @classmethod
    def to(
        cls,
        question: ModelQuestion,
        model: str,
        picks: Iterable[NamedSource],
        resolution: Resolution | None,
        entity: str | None,
    ) -> Self:
        return cls(
            version=3,
            tool=question.tool.slug,
            input=question.input,
            path=question.path,
            picks=tuple(picks),
            resolution=resolution,
            entity=entity if picks else None,
            model=model,
            question=question.digest,
            offer="" if picks else question.offer,
        )

    @property
    def key(self) -> AnswerKey:
        return self.tool, self.input, self.path or ""

    def fits(self, question: ModelQuestion) -> bool:
        """Whether the input, and each tool that is named, still read as they did."""
        named = (*self.picks, *self.rejects)
        is_same = self.question in ("", question.digest)
        return is_same and all(each.is_current(question) for each in named)

    def is_final(self, question: ModelQuestion) -> bool:
        """An abstention is worth asking about again once there is more to choose from. So is
        "the user supplies it", if a tool now seems to yield the value."""
        stands = self.picks or (self.resolution and not question.has_likely_producer)
        is_settled = stands or self.version == 2 or not question.is_open
        return bool(is_settled) or self.offer in ("", question.offer)


class _Version1(BaseModel):
    tool: str
    input: str
    producer: str | None  # None where the model abstained
    model: str

    def converted(self) -> Answer:
        picks = (NamedSource(tool=self.producer),) if self.producer else ()
        return Answer(version=2, tool=self.tool, input=self.input, picks=picks, model=self.model)


def read_answers(path: Path) -> list[Answer]:
    answers = []
    for number, record in read_json_lines(path):
        require_version(record, ANSWERS_VERSION, f"{path}: line {number}", key="version")
        fault = f"{path}: line {number}: not a model's answer"
        if isinstance(record, dict) and record.get("version") == 1:
            answers.append(checked(_Version1, record, fault).converted())
        else:
            answers.append(checked(Answer, record, fault))
    return answers


def write_answers(path: Path, answers: Iterable[Answer]) -> None:
    ordered = sorted(answers, key=lambda answer: answer.key)
    lines = (json.dumps(each.model_dump(exclude_defaults=True)) + "\n" for each in ordered)
    write_atomically({path: lines})
