"""The tools and inputs that a rule's names and patterns stand for."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from tooldeps.catalog import Tool
from tooldeps.inference.inputs.parameters import Parameter, member_slot
from tooldeps.inference.rulings import Rule
from tooldeps.schemas.paths import steps
from tooldeps.schemas.shapes import Shapes
from tooldeps.support.wildcards import matching

_MAX_HOLDERS = 200  # objects that one step of a nested name may fan out to


class Finder:
    def __init__(self, tools: Sequence[Tool]) -> None:
        self._tools = {tool.slug: tool for tool in tools}
        self.is_empty = not tools
        self._matches: dict[str, list[str]] = {}
        self._takers: defaultdict[str, list[str]] = defaultdict(list)
        for tool in tools:
            for name in tool.inputs:
                self._takers[name].append(tool.slug)

    def tools(self, patterns: tuple[str, ...]) -> list[Tool]:
        """In the order of the patterns, which is the order of preference."""
        slugs = dict.fromkeys(chain.from_iterable(map(self._slugs, patterns)))
        return [*map(self._tools.__getitem__, slugs)]

    def _slugs(self, pattern: str) -> Iterable[str]:
        if pattern in self._tools:
            return (pattern,)
        if "*" not in pattern:
            return ()
        if pattern not in self._matches:
            # Looking for the longest literal part first spares most of the matching.
            part = max(pattern.split("*"), key=len)
            likely = [slug for slug in self._tools if part in slug]
            self._matches[pattern] = list(matching((pattern,), likely))
        return self._matches[pattern]

    def inputs(self, rule: Rule) -> Iterator[tuple[Tool, Parameter]]:
        for pattern in rule.inputs:
            # A top-level name may itself hold a dot, so that reading comes first.
            found = list(self._at(rule.tools, [pattern]))
            if not found and (names := _nested_names(pattern)) and names != [pattern]:
                found = list(self._at(rule.tools, names))
            yield from found

    def _at(self, tools: tuple[str, ...], names: Sequence[str]) -> Iterator[tuple[Tool, Parameter]]:
        first, *inner = names
        for name in matching((first,), self._takers) if "*" in first else (first,):
            for slug in matching(tools, self._takers.get(name, ())):
                tool = self._tools[slug]
                shapes = Shapes(tool.definitions)
                slots = [member_slot(tool, None, name, shapes)]
                for step in inner:
                    slots = [
                        member_slot(tool, holder, member, shapes)
                        for holder in slots[:_MAX_HOLDERS]
                        for member in matching((step,), holder.shape.properties)
                    ]
                yield from ((tool, slot) for slot in slots)


def _nested_names(pattern: str) -> list[str]:
    """Read `items.id`, `items[].id` and the `$.items[*].id` of an edge's `inputPath` alike."""
    if not pattern.startswith(("$.", "$[")):
        return pattern.replace("[*]", "").replace("[]", "").split(".")
    try:
        return [step for step in steps(pattern) if isinstance(step, str)]
    except ValueError:
        return []
