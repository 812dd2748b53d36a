"""Reads the fields of untrusted documents, whatever types they turn out to have."""

from collections.abc import Mapping
from typing import Any


def first_of(record: Mapping[str, Any], *keys: str) -> Any:
    """The value of the first of several spellings that a record fills in."""
    for key in keys:
        if (value := record.get(key)) is not None:
            return value
    return None


def as_text(value: Any) -> str:
    """Text as it is, and a number as text, since YAML leaves quotes to the author."""
    if isinstance(value, str):
        return value
    return str(value) if type(value) in (int, float) else ""


def as_texts(value: Any) -> tuple[str, ...]:
    """The distinct texts of a list, or a lone text."""
    values = value if isinstance(value, list) else [value]
    return tuple({text: None for v in values if (text := v if type(v) is str else as_text(v))})


def as_flag(value: Any) -> bool | None:
    """A boolean, also when it is quoted or spelled as in YAML 1.1."""
    if isinstance(value, str):
        return {"true": True, "yes": True, "false": False, "no": False}.get(value.lower())
    return value if isinstance(value, bool) else None


def as_dict(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def kind_of(value: Any) -> str:
    """A JSON value's type, for a message."""
    kinds = {dict: "an object", list: "a list", str: "text", bool: "a boolean", type(None): "null"}
    return kinds.get(type(value), "a number")
