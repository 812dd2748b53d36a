"""The inputs by which a tool turns its pages."""

import re
from dataclasses import dataclass, replace
from typing import Any

from tooldeps.catalog import Schema
from tooldeps.invokers.seam import Call
from tooldeps.results.page_marks import as_count, squeezed
from tooldeps.schemas.paths import Location
from tooldeps.schemas.walk import branches, schema_at, stated_types

CURSOR = re.compile(
    "(next|start|page|pagination|after)?cursor|(next|nextpage|page|pagination|continuation|skip)token"
    "|continuation|continue|(next)?marker|(starting|page)?after|nextpage|offset|page"
)
NUMBER = re.compile("page(number|num|no|index)?")
OFFSET = re.compile("(page)?offset|skip|start(at|index)")
PAGE_SIZE = re.compile("(items|results)?perpage|page(size|len)")
LIMIT = re.compile("limit|max(results?|items|count|records)?|top|first|count|size|take|n")

_WRAPPERS = re.compile("params|parameters|args|arguments|input|request|options|pagination|paging")


@dataclass(frozen=True, slots=True)
class PagingInput:
    at: Location
    schema: Schema
    given: Any

    def stated(self, keyword: str) -> int | None:
        counts = (as_count(branch.get(keyword)) for branch in branches(self.schema))
        return next((count for count in counts if count is not None), None)

    @property
    def counts(self) -> bool:
        return bool(stated_types(self.schema) & {"integer", "number"})

    def set_in(self, call: Call, value: Any) -> Call:
        if self.counts and as_count(value) is not None:
            value = as_count(value)
        elif stated_types(self.schema) == {"string"}:
            value = str(value)
        name = str(self.at[0])
        if self.at[1:]:
            value = {**(call.arguments.get(name) or {}), self.at[1]: value}
        return replace(call, arguments={**call.arguments, name: value})


def inputs_named(call: Call, pattern: re.Pattern[str]) -> list[PagingInput]:
    """At the top, or inside a wrapper such as `params`."""
    places: list[tuple[Location, Any]] = [((n,), call.arguments.get(n)) for n in call.tool.inputs]
    for name, schema in call.tool.inputs.items():
        given = call.arguments.get(name) or {}
        if _WRAPPERS.fullmatch(squeezed(name)) and isinstance(given, dict):
            for branch in branches(schema, call.tool.definitions):
                places += [((name, key), given.get(key)) for key in branch.get("properties", ())]
    return [
        PagingInput(at, schema_at(call.tool, at), given)
        for at, given in places
        if pattern.fullmatch(squeezed(str(at[-1])))
    ]


def starts_midway(call: Call) -> bool:
    """Whether the caller asked for one particular page."""
    found = [each for kind in (CURSOR, NUMBER, OFFSET) for each in inputs_named(call, kind)]
    return any(
        each.given not in (None, "", 0)
        # A required number has to start somewhere, and `after` is as often a date.
        and not (each.given == 1 and each.at[0] in call.tool.required)
        and each.at[-1] != "after"
        for each in found
    )


def is_limited(call: Call) -> bool:
    """Whether the caller asked for no more than so many records."""
    return any(as_count(each.given) for each in inputs_named(call, LIMIT))
