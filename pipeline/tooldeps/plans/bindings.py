"""Arguments that are not known yet. One may stand anywhere inside a step's arguments."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, Literal

import jsonpath_rfc9535 as jsonpath
from pydantic import Field, field_validator

from tooldeps.support.records import Record

MAX_NESTING = 64

Location = tuple[str | int, ...]

compiled = lru_cache(maxsize=1024)(jsonpath.compile)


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
        try:
            if path is not None:
                compiled(path)
        except (jsonpath.JSONPathError, RecursionError) as error:
            raise ValueError(f"{path!r} is not a JSONPath ({error})") from None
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


def name_at(at: Location) -> str:
    """The name of the input at a location, such as `sheet_id` for `ranges[0].sheet_id`."""
    return next(key for key in reversed(at) if isinstance(key, str))


def spell(at: Location) -> str:
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in at).lstrip(".")
