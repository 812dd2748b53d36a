"""What every reader returns or raises."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from tooldeps.catalog import Attachment, SetAside, Tool
from tooldeps.errors import BrokenToolError, TooldepsError
from tooldeps.sources.mcp_lists import SavedLists


class NotACatalogError(TooldepsError):
    """A well-formed file that holds something else. A folder may contain those."""


@dataclass(slots=True, eq=False)
class Reading:
    """The tools of one document or server, before clashes with other sources are settled."""

    origin: str  # what messages call it; never stored in an artifact
    tools: list[Tool] = field(default_factory=list)
    set_aside: list[SetAside] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    qualifiers: tuple[str, ...] = ()  # words that tell its toolkit from another of that name
    # Toolkits that their own tools name. Each is one toolkit across readings, and keeps its name.
    stated_toolkits: set[str] = field(default_factory=set)
    referred_files: set[Path] = field(default_factory=set)
    attachments: list[Attachment] = field(default_factory=list)

    def __str__(self) -> str:
        return self.origin

    def warn(self, message: str) -> None:
        self.warnings.append(f"{self.origin}: {message}")

    @contextmanager
    def setting_aside(self, name: str) -> Iterator[None]:
        try:
            yield
        except BrokenToolError as error:
            self.set_aside.append(SetAside(self.origin, name, str(error)))


@dataclass(frozen=True, eq=False)
class InMemory:
    """The objects that a caller gave in place of files."""

    items: Sequence[Any]

    def __str__(self) -> str:
        return "tools in memory"


Claim = Callable[[Any], bool]  # whether a matcher wants a parsed document for itself
# Takes a toolkit, the number of its tools received so far, and its total if that is known.
FetchProgress = Callable[[str, int, int | None], None]
FetchDisplay = Callable[[], AbstractContextManager[FetchProgress]]


class FetchOptions(NamedTuple):
    """For the sources that download and cache."""

    refresh: bool
    versions: Mapping[str, str]  # pins, by toolkit
    display: FetchDisplay | None = None
    mcp_lists: SavedLists | None = None


# Takes what follows the colon in each source of its scheme, so it can read them side by side.
SchemeReader = Callable[[Sequence[str], FetchOptions], list[Reading]]


@dataclass(frozen=True, slots=True)
class Texts:
    """A document in a language of its own, which a folder may spread over several files."""

    by_origin: dict[str, str]


class SavedDocument(NamedTuple):
    value: Any  # parsed JSON or YAML, or `Texts`
    name: str  # the toolkit's, where the content gives none
    origin: str
    path: Path | None


class FileFormat(NamedTuple):
    title: str  # as a message names it
    recognises: Callable[[Any], bool]
    read: Callable[[SavedDocument], Reading]
    suffixes: tuple[str, ...] = ()  # of its `Texts` in a folder
