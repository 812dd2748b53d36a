"""What the stored formats share: camelCase keys, strict reading, and errors that say where."""

from typing import Annotated, Any, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    TypeAdapter,
    ValidationError,
    model_validator,
)
from pydantic.alias_generators import to_camel

from tooldeps.errors import TooldepsError, did_you_mean, spell

T = TypeVar("T")
OneOrMore = Annotated[tuple[T, ...], BeforeValidator(lambda v: v if isinstance(v, list) else [v])]

_adapters: dict[Any, TypeAdapter[Any]] = {}
_MOST_FAULTS = 5
_NOT_A_MAPPING = ("model_type", "dict_type", "dataclass_type")


class Strict(BaseModel):
    """A part of a file in which an unknown key is a mistake."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @classmethod
    def key_meant(cls, key: str) -> str:
        """Override this for likely guesses that are too far off for a spelling suggestion."""
        return key

    @model_validator(mode="before")
    @classmethod
    def _has_known_keys(cls, given: Any) -> Any:
        keys = [field.alias or name for name, field in cls.model_fields.items()]
        known = {*keys, *(cls.model_fields if cls.model_config.get("validate_by_name") else ())}
        if isinstance(given, dict) and (unknown := [key for key in given if key not in known]):
            listed = f" The keys here are {', '.join(keys)}."
            faults = (
                f"unknown key {key!r}.{did_you_mean(cls.key_meant(str(key)), keys) or listed}"
                for key in unknown[:_MOST_FAULTS]
            )
            raise ValueError(" Also, ".join(faults))
        return given


class Record(Strict):
    model_config = ConfigDict(
        alias_generator=to_camel, validate_by_name=True, serialize_by_alias=True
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


def adapter_for(shape: type[T]) -> TypeAdapter[T]:
    if shape not in _adapters:
        _adapters[shape] = TypeAdapter(shape)
    return _adapters[shape]


def checked(shape: type[T], document: Any, name: str) -> T:
    """The document as a `shape`, or else an error that opens with `name` and says where."""
    try:
        return adapter_for(shape).validate_python(document)
    except ValidationError as error:
        raise TooldepsError(f"{name}: {faults_of(error)}") from None


def faults_of(error: Exception) -> str:
    """An error on one line, without the values that caused it."""
    if not isinstance(error, ValidationError):
        return str(error)
    faults = []
    for fault in error.errors()[:_MOST_FAULTS]:
        place, message = fault["loc"], fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "missing" and place:
            place, message = place[:-1], f"{place[-1]!r} is missing"
        elif fault["type"] in _NOT_A_MAPPING:
            message = "expected keys and their values"
        faults.append(f"{spell(place)}: {message}" if place else message)
    return "; ".join(faults)
