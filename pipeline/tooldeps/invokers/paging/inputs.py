"""Finds a tool's pagination inputs: its cursor, offset, page number and limit."""

import re
from dataclasses import dataclass, replace
from typing import Any

from tooldeps.catalog import Schema
from tooldeps.invokers.seam import Call
from tooldeps.results.page_marks import as_count, squeezed
from tooldeps.schemas.paths import Location
from tooldeps.schemas.walk import branches, schema_at, stated_types
from tooldeps.support.loose import as_dict


@dataclass(frozen=True, slots=True)
class Style:
    """One kind of paging input, known by a rule, by its name or by its description."""

    key: str  # in a rule
    names: re.Pattern[str]
    words: re.Pattern[str] | None = None


CURSOR = Style(
    "cursor",
    re.compile(
        "(next|start|page|pagination|after)?cursor|continuation|continue|(next)?marker"
        "|(next|nextpage|page|pagination|continuation|skip)token"
        "|(starting|page)?after|nextpage|offset|page|bookmark|scrollid"
    ),
    re.compile(r"\bcursor\b|\b(?:continuation|pagination|paging|page) (?:token|key)|\bnext page\b"),
)
NUMBER = Style(
    "page",
    re.compile("(current)?page(number|num|no|nr|index)?"),
    re.compile(r"\bpage (?:number|index)\b|\b(?:which|the) page (?:of results )?to\b"),
)
OFFSET = Style(
    "offset",
    re.compile("(page|results?|records?|start)?offset|skip|start(at|index|position|row|record)"),
    re.compile(
        r"\b(?:pagination|paging|results?) offset"
        r"|\boffset (?:for|of|into) (?:the )?(?:pagina|first)"
        r"|^offset\W*$|\b(?:records|items|results|rows|entries) to skip\b"
        r"|\b(?:index|position) of the first\b|\bstart(?:ing)? (?:index|offset)\b"
    ),
)
LAST_ID = Style("", re.compile("startingafter|after(id)?|(since|max)id"))
# A cursor, if the result has a field of the same name. To send back a `parent_id` would list
# other records, so not every input will do.
RESUMING = Style(
    "", re.compile("pag(e|ing)(state|key)|(?!sync).*(cursor|marker|continue)|searchafter|position")
)
PAGE_SIZE = Style("", re.compile("(items|results)?perpage|page(size|len)"), re.compile("per page"))
LIMIT = Style(
    "", re.compile("limit|max(results?|items|count|records)?|top|first|count|size|take|n")
)

_LONGEST_TEXT = 200
_WRAPPERS = re.compile(
    "params|body|query|page|parameters|args|arguments|input|request|options|pagination|paging"
)


@dataclass(frozen=True, slots=True)
class PagingInput:
    at: Location
    schema: Schema
    given: Any

    @property
    def name(self) -> str:
        return squeezed(str(self.at[-1]))

    def stated(self, keyword: str) -> int | None:
        counts = (as_count(branch.get(keyword)) for branch in branches(self.schema))
        return next((count for count in counts if count is not None), None)

    @property
    def counts(self) -> bool:
        return bool(stated_types(self.schema) & {"integer", "number"})

    @property
    def may_count(self) -> bool:
        """Many specs type every query parameter as a string."""
        is_token = _mentions(CURSOR, self.schema) and not _mentions(NUMBER, self.schema)
        return self.counts or not (is_token or "token" in str(self.schema.get("description")))

    @property
    def may_be_a_date(self) -> bool:
        said = f"{self.schema.get('format')} {self.schema.get('description')}"
        return bool(re.search(r"(?i)\b(?:date|time)", said))

    def set_in(self, call: Call, value: Any) -> Call:
        if self.counts and as_count(value) is not None:
            value = as_count(value)
        elif stated_types(self.schema) == {"string"}:
            value = str(value)
        name = str(self.at[0])
        if self.at[1:]:
            value = {**(call.arguments.get(name) or {}), self.at[1]: value}
        return replace(call, arguments={**call.arguments, name: value})


def paging_inputs(call: Call, style: Style | None = None) -> list[PagingInput]:
    """At the top, or inside a wrapper such as `params`."""
    places: list[tuple[Location, Any]] = [((n,), call.arguments.get(n)) for n in call.tool.inputs]
    for name, schema in call.tool.inputs.items():
        given = call.arguments.get(name) or {}
        if _WRAPPERS.fullmatch(squeezed(name)) and isinstance(given, dict):
            for branch in branches(schema, call.tool.definitions):
                places += [((name, key), given.get(key)) for key in branch.get("properties", ())]
    found = [PagingInput(at, schema_at(call.tool, at), given) for at, given in places]
    if style is None:
        return found
    if style.key and not call.paging.keys().isdisjoint(("cursor", "offset", "page")):
        ruled = call.paging.get(style.key)
        return [each for each in found if ".".join(map(str, each.at)) == ruled]
    if named := [each for each in found if style.names.fullmatch(each.name)]:
        return named
    return [each for each in found if _mentions(style, each.schema) and not _is_other(each, style)]


def _mentions(style: Style, schema: Schema) -> bool:
    text = str(schema.get("description", ""))[:_LONGEST_TEXT].lower()
    return bool(style.words and style.words.search(text))


def _is_other(found: PagingInput, style: Style) -> bool:
    """The description of `limit` may well mention the cursor."""
    others = (each for each in (CURSOR, NUMBER, OFFSET, PAGE_SIZE, LIMIT) if each is not style)
    is_choice = "enum" in found.schema or "boolean" in stated_types(found.schema)
    return is_choice or any(each.names.fullmatch(found.name) for each in others)


def can_be_paged(call: Call, result: Any) -> bool:
    """By an input of a known kind, or by one such as `from` where the result has `next_from`."""
    keys = set(map(squeezed, as_dict(result)))
    return any(paging_inputs(call, style) for style in (CURSOR, NUMBER, OFFSET, LIMIT)) or any(
        f"next{each.name}" in keys for each in paging_inputs(call)
    )


def starts_midway(call: Call) -> bool:
    """Whether the caller asked for one particular page."""
    found = [each for kind in (CURSOR, NUMBER, OFFSET) for each in paging_inputs(call, kind)]
    return any(
        each.given not in (None, "", 0, "0", {})
        # A required number has to start somewhere, and `after` is as often a date.
        and not (each.given == 1 and each.at[0] in call.tool.required)
        and each.at[-1] != "after"
        for each in found
    )


def is_limited(call: Call) -> bool:
    """Whether the caller asked for no more than so many records."""
    return any(as_count(each.given) for each in paging_inputs(call, LIMIT))
