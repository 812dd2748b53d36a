"""A question about one input, and the groups of inputs that share one answer."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tooldeps.catalog import Tool
from tooldeps.inference.profiles import Toolkit
from tooldeps.storage.cache import content_key
from tooldeps.support.grouping import grouped


@dataclass(frozen=True, eq=False)
class ModelQuestion:
    """Where one value comes from. Answers are stored for each of these."""

    toolkit: Toolkit
    tool: Tool
    input: str
    path: str | None  # JSONPath into the arguments, for a nested value
    type: str
    description: str  # the catalog's own, for this very input
    required: bool
    kind: tuple[str, ...]  # the same for values that one answer covers
    whens: Sequence[Mapping[str, Any]]  # the tool's operations that take it, in groups
    is_open: bool  # if not, an answer that was committed stands, but no model is asked
    has_likely_producer: bool  # by inference
    candidates: Sequence[str]  # the tools to show, where a toolkit is too large to show whole
    objection: Callable[[str, Mapping[str, Any]], str]  # to a tool with those arguments, or ""

    @property
    def name(self) -> str:
        return self.path or self.input

    @cached_property
    def digest(self) -> str:
        """Of the catalog's text alone, so that answers outlive changes to inference or prompt."""
        tool = self.tool
        return content_key([mark_of(tool), self.input, self.path, tool.inputs[self.input]])[:32]

    @property
    def offer(self) -> str:
        """A digest that changes when a tool comes or goes."""
        return content_key([*self.toolkit.operations])[:8]


@dataclass(frozen=True, eq=False)
class ValueKind:
    """The inputs that take one kind of value, such as every `board_id`."""

    members: Sequence[ModelQuestion]

    @cached_property
    def id(self) -> str:
        """It changes with the catalog's text, so a reply to an outdated question is refused."""
        return "q" + content_key([each.digest for each in self.members])[:6]


def kinds_of(questions: Iterable[ModelQuestion]) -> list[ValueKind]:
    groups = grouped(((each.tool.toolkit, each.kind), each) for each in questions)
    return list(map(ValueKind, groups.values()))


def mark_of(tool: Tool) -> str:
    """A short digest, which changes when the tool is reworded."""
    return content_key([tool.slug, " ".join(tool.description.split())])[:8]
