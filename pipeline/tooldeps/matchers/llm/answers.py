"""A model's answers as JSON lines, to commit and to replay with no key."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from tooldeps.support.files import read_json_lines, write_atomically
from tooldeps.support.records import checked
from tooldeps.support.versions import require_version

ANSWERS_VERSION = 1


class Answer(BaseModel, frozen=True):
    """It holds names and a digest, and none of the catalog's text."""

    version: Literal[1]
    tool: str
    input: str
    producer: str | None  # None where the model abstained
    model: str
    question: str  # a digest of the prompt


def read_answers(path: Path) -> list[Answer]:
    answers = []
    for number, record in read_json_lines(path):
        require_version(record, ANSWERS_VERSION, f"{path}: line {number}", key="version")
        answers.append(checked(Answer, record, f"{path}: line {number}: not a model's answer"))
    return answers


def write_answers(path: Path, answers: Iterable[Answer]) -> None:
    ordered = sorted(answers, key=lambda answer: (answer.tool, answer.input))
    write_atomically({path: (json.dumps(answer.model_dump()) + "\n" for answer in ordered)})
