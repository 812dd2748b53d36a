"""What every reader returns or raises."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from tooldeps.catalog import SetAside, Tool
from tooldeps.errors import BrokenToolError, TooldepsError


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
