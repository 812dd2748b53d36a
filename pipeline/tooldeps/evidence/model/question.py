"""What the other matchers leave for a model to decide, and what it may choose from."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from tooldeps.catalog import Tool
from tooldeps.storage.cache import content_key
from tooldeps.support.tokens import estimated_tokens

_LIKELY_SOURCES = 5


@dataclass(frozen=True, eq=False)
class Supplier:
    """A tool that may yield values, or one operation of such a tool."""

    tool: Tool
    arguments: Mapping[str, Any]  # those that pick the operation
    brief: Mapping[str, Any]  # what a model is told of it
    requires: frozenset[str]  # the names of the values that it cannot be called without
    reads: bool

    @property
    def name(self) -> str:
        return str(self.brief["name"])

    @cached_property
    def tokens(self) -> int:
        return estimated_tokens(json.dumps(self.brief, ensure_ascii=False))


class Menu(NamedTuple):
    """The sources of one toolkit."""

    tools: Mapping[str, Tool]  # all of the toolkit, by slug
    sources: Mapping[str, Sequence[Supplier]]  # by slug
    shared: Sequence[Supplier]  # those that every call shows
    is_whole: bool  # whether those are all


@dataclass(frozen=True, eq=False)
class ModelQuestion:
    """Where one value comes from."""

    tool: Tool
    input: str
    path: str | None  # JSONPath into the arguments, for a nested value
    type: str
    description: str
    required: bool
    whens: Sequence[Mapping[str, Any]]  # the tool's operations that it is open for, in groups
    is_open: bool  # if not, an answer that was committed stands, but no model is asked
    weak: Sequence[str]  # the producers of its links that a model may reject
    menu: Menu
    objection: Callable[[str, Mapping[str, Any]], str]  # to a tool with those arguments, or ""
    rank: Callable[[], Sequence[Supplier]]

    @property
    def name(self) -> str:
        return self.path or self.input

    def allows(self, source: Supplier) -> bool:
        return not self.objection(source.tool.slug, source.arguments)

    @cached_property
    def closest(self) -> Sequence[Supplier]:
        """The likeliest sources, best first."""
        return [source for source in self.rank() if self.allows(source)]

    @cached_property
    def digest(self) -> str:
        """Of the catalog's text alone, so that answers outlive changes to inference or prompt."""
        tool = self.tool
        return content_key([mark_of(tool), self.input, self.path, tool.inputs[self.input]])[:32]

    @property
    def offer(self) -> str:
        """A digest that changes when a likely source, or a guess to judge, comes or goes."""
        likely = self.menu.shared if self.menu.is_whole else self.closest[:_LIKELY_SOURCES]
        return content_key([sorted(each.name for each in likely), self.weak])[:8]


def mark_of(tool: Tool) -> str:
    """A short digest, which changes when the tool is reworded."""
    return content_key([tool.slug, " ".join(tool.description.split())])[:8]
