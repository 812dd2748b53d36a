"""A set of tools to show a model, kept within a budget."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

from tooldeps.chains.cheapest import ChainCall
from tooldeps.chains.jobs import Job
from tooldeps.errors import TooldepsError
from tooldeps.graph.memo import per_tool
from tooldeps.graph.model import Graph
from tooldeps.support.tokens import estimated_tokens

# Without tools.json only the number of inputs is known.
_TOKENS_PER_TOOL = 80
_TOKENS_PER_INPUT = 80


@dataclass(frozen=True, slots=True)
class Selected:
    slug: str
    role: Literal["match", "prerequisite"]
    needed_by: tuple[str, ...]  # the other selected tools that it feeds or must precede
    writes: bool
    tokens: int
    # The arguments of each operation that is needed as a lookup.
    with_arguments: tuple[Mapping[str, Any], ...] = field(default=(), hash=False)


@dataclass(frozen=True, slots=True)
class LeftOut:
    """A tool that did not fit the budget."""

    slug: str
    needed_by: tuple[str, ...]
    tokens: int


@dataclass(frozen=True, slots=True)
class Selection:
    tools: tuple[Selected, ...]
    left_out: tuple[LeftOut, ...] = ()
    warnings: tuple[str, ...] = ()

    @property
    def slugs(self) -> list[str]:
        return [tool.slug for tool in self.tools]

    @property
    def tokens(self) -> int:
        """An estimate of what the tools' schemas add to a prompt."""
        return sum(tool.tokens for tool in self.tools)

    def to_dict(self) -> dict[str, Any]:
        return {
            "tools": [
                {**_record(tool), "role": tool.role, "writes": tool.writes}
                | ({"with": list(tool.with_arguments)} if tool.with_arguments else {})
                for tool in self.tools
            ],
            "leftOut": [_record(tool) for tool in self.left_out],
            "tokens": self.tokens,
            "warnings": list(self.warnings),
        }


class Basket:
    """A selection in the making."""

    def __init__(self, graph: Graph, k: int | None, max_tokens: int | None) -> None:
        for name, limit in (("k", k), ("max_tokens", max_tokens)):
            if limit is not None and limit < 1:
                raise TooldepsError(f"{name} must be at least 1, not {limit}.")
        self.slugs: dict[str, None] = {}  # an ordered set
        self.tokens_of: Callable[[str], int] = partial(tokens_of, graph)
        self._matches: dict[str, None] = {}
        self._graph = graph
        self._k = k
        self._max_tokens = max_tokens
        self._tokens = 0
        self._needed: dict[str, None] = {}
        self._needed_by: dict[str, dict[str, None]] = {}
        self._jobs: dict[str, dict[Job, None]] = {}

    def has_room_for(self, slugs: Sequence[str]) -> bool:
        if self._k is not None and len(self.slugs) + len(slugs) > self._k:
            return False
        return self._max_tokens is None or self._tokens_with(slugs) <= self._max_tokens

    def add(self, slugs: Iterable[str]) -> bool:
        """Add all of these tools, or none if they do not fit together."""
        new = [slug for slug in dict.fromkeys(slugs) if slug not in self.slugs]
        if not self.has_room_for(new):
            return False
        self._tokens = self._tokens_with(new)
        self.slugs |= dict.fromkeys(new)
        return True

    def add_match(self, slug: str) -> None:
        """Add a tool that is wanted for its own sake, or else report that it did not fit."""
        self._matches[slug] = None
        self.add([slug])

    def add_nearest(self, calls: Sequence[ChainCall]) -> None:
        """Add what fits of a chain, from the target backwards: the user may know the rest."""
        self.note_chain(calls)
        for call in reversed(calls):
            if call.tool in self.slugs:
                for parent in call.parents:
                    self.add([parent.tool])

    def note_chain(self, calls: Iterable[ChainCall]) -> None:
        """Record tools that are needed, so that any that do not fit are reported."""
        for call in calls:
            for parent in call.parents:
                self.note_help(call.tool, parent)
                self._needed[parent.tool] = None

    def note_help(self, consumer: str, producer: Job) -> None:
        self._jobs.setdefault(producer.tool, {})[producer] = None
        if consumer != producer.tool:
            self._needed_by.setdefault(producer.tool, {})[consumer] = None

    def selection(self, warnings: Iterable[str] = ()) -> Selection:
        tools = tuple(map(self._selected, self.slugs))
        wanted = dict.fromkeys([*self._matches, *self._needed])
        left_out = tuple(
            LeftOut(slug, tuple(self._needed_by.get(slug, ())), self.tokens_of(slug))
            for slug in wanted
            if slug not in self.slugs
        )
        return Selection(tools, left_out, (*warnings, *_write_warnings(tools)))

    def _tokens_with(self, slugs: Iterable[str]) -> int:
        return self._tokens + sum(self.tokens_of(slug) for slug in slugs)

    def _selected(self, slug: str) -> Selected:
        jobs = list(self._jobs.get(slug, ()))
        used = jobs if jobs and slug not in self._matches else [Job(slug)]
        return Selected(
            slug,
            "match" if slug in self._matches else "prerequisite",
            tuple(tool for tool in self._needed_by.get(slug, ()) if tool in self.slugs),
            not all(job.reads(self._graph) for job in used),
            self.tokens_of(slug),
            tuple(job.arguments for job in jobs if job.key),
        )


@per_tool
def tokens_of(graph: Graph, slug: str) -> int:
    """Estimate the tokens of a tool's name, description and input schema."""
    tool = graph.tools.get(slug)
    if tool is None:
        return _TOKENS_PER_TOOL + _TOKENS_PER_INPUT * len(graph.nodes[slug].inputs)
    shown = [slug, tool.description, tool.standalone(tool.input_schema)]
    return estimated_tokens(json.dumps(shown, separators=(",", ":")))


def _write_warnings(tools: Iterable[Selected]) -> Iterator[str]:
    for tool in tools:
        if tool.role == "prerequisite" and tool.writes:
            yield f"{tool.slug} is not a lookup: it is a prerequisite that may write."


def _record(tool: Selected | LeftOut) -> dict[str, Any]:
    return {"slug": tool.slug, "neededBy": list(tool.needed_by), "tokens": tool.tokens}
