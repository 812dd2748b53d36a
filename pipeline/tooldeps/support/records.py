"""What the stored formats share: camelCase keys, strict reading, and errors that say where."""

import json
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from tooldeps.errors import spell

_MOST_FAULTS = 5


class Record(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        extra="forbid",
        frozen=True,
    )


class Tokens(Record):
    """What a model was asked, and what it cost."""

    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0

    @classmethod
    def of(cls, usage: Any) -> "Tokens":
        return cls(**{name: getattr(usage, name) for name in cls.model_fields})

    def plus(self, other: "Tokens", sign: int = 1) -> "Tokens":
        return Tokens(**{name: count + sign * getattr(other, name) for name, count in self})


def faults_of(error: ValidationError) -> str:
    faults = []
    for fault in error.errors()[:_MOST_FAULTS]:
        place = spell(fault["loc"])
        message = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "extra_forbidden":
            message = "unknown key"
        faults.append(f"{place}: {message}" if place else message)
    return "; ".join(faults)


def brief(value: Any, limit: int = 200) -> str:
    """A JSON value on one line, cut to `limit` characters."""
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= limit else f"{text[: limit - 3]}..."
