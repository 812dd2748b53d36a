"""Arguments that are not known yet. One may stand anywhere inside a step's arguments."""

from collections.abc import Iterator
from typing import Any, Literal

from pydantic import Field, field_validator

from tooldeps.schemas.paths import Location, compiled
from tooldeps.storage.records import Record

MAX_NESTING = 64


class FromStep(Record):
    """A value in an earlier step's result: at `path`, or else the `key` of an `entity`."""

    step: str = Field(alias="$from")
    path: str | None = None
    entity: str | None = None
    key: str | None = None
    many: Literal["choose", "each", "all"] = "choose"

    @field_validator("path")
    @classmethod
    def _compiles(cls, path: str | None) -> str | None:
        if path is not None:
            compiled(path)
        return path

    def to_argument(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True)


class FromUser(Record):
    """A value to ask for. Steps that ask the same question share its answer."""

    question: str = Field(alias="$ask", min_length=1)


Binding = FromStep | FromUser


def ask(question: str) -> dict[str, Any]:
    return {"$ask": question}


def binding_of(value: Any) -> Binding | None:
    if isinstance(value, dict) and "$from" in value:
        return FromStep.model_validate(value)
    if isinstance(value, dict) and "$ask" in value:
        return FromUser.model_validate(value)
    return None


def bindings_in(value: Any, at: Location = ()) -> Iterator[tuple[Location, Binding]]:
    if len(at) > MAX_NESTING:
        raise ValueError(f"arguments are nested more than {MAX_NESTING} deep")
    if at and (binding := binding_of(value)):
        yield at, binding
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from bindings_in(item, (*at, key))


def with_value(holder: Any, at: Location, value: Any) -> Any:
    """Return `holder` with the binding at `at` replaced, copying only what lies on the way."""
    changed = holder.copy()
    changed[at[0]] = with_value(holder[at[0]], at[1:], value) if at[1:] else value
    return changed
