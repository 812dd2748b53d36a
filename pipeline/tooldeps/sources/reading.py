"""What every reader returns or raises, and how it takes loosely typed fields."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tooldeps.catalog import SetAside, Tool
from tooldeps.errors import TooldepsError


class BrokenToolError(TooldepsError):
    """One tool cannot be read. The message is the reason, and the rest of its catalog goes on."""


class NotACatalogError(TooldepsError):
    """A well-formed file that holds something else. A folder may contain those."""


@dataclass(slots=True)
class Reading:
    """The tools of one document or server, before clashes with other sources are settled."""

    origin: str  # what messages call it; never stored in an artifact
    tools: list[Tool] = field(default_factory=list)
    set_aside: list[SetAside] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    qualifiers: tuple[str, ...] = ()  # words that tell its toolkit from another of that name
    referred_files: set[Path] = field(default_factory=set)

    def warn(self, message: str) -> None:
        self.warnings.append(f"{self.origin}: {message}")

    @contextmanager
    def setting_aside(self, name: str) -> Iterator[None]:
        try:
            yield
        except BrokenToolError as error:
            self.set_aside.append(SetAside(self.origin, name, str(error)))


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
