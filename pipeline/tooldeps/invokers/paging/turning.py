"""Working out the call for the next page, by a link, a cursor, a number or an offset."""

import re
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import parse_qsl

from tooldeps.invokers.paging.inputs import (
    CURSOR,
    LIMIT,
    NUMBER,
    OFFSET,
    PAGE_SIZE,
    PagingInput,
    inputs_named,
)
from tooldeps.invokers.seam import Call, Outcome
from tooldeps.results.page_marks import PageMarks, as_count, page_marks, records_in, squeezed


@dataclass(frozen=True, slots=True)
class Turn:
    call: Call | None  # None where there is more, and no way to ask for it
    is_guess: bool = False  # nothing said that there is more
    may_repeat: bool = False  # it asks for page 1, in case the first was page 0


def next_turn(call: Call, page: Outcome, so_far: int) -> Turn | None:
    """None at the end of the list. `so_far` counts the records of all pages up to this one."""
    marks, records = page_marks(page.result), records_in(page.result)
    cursors = inputs_named(call, CURSOR)
    if marks.has_more is False or (records is None and not (cursors and marks.cursor)):
        return None
    if page.next_page:
        return Turn(replace(call, page=page.next_page))
    if call.page:
        return None
    if marks.cursor is not None and (taker := _taker(call, cursors, marks)):
        is_echo = taker.given == marks.cursor and "next" not in marks.cursor_name
        return None if is_echo and not marks.has_more else Turn(taker.set_in(call, marks.cursor))
    if marks.link:
        return Turn(_by_link(call, marks.link))
    has_more = _has_more(marks, so_far)
    if has_more is False or not records:
        return None
    if has_more and (last := _id_of(records[-1])):
        for each in inputs_named(call, re.compile("startingafter|after(id)?")):
            return Turn(each.set_in(call, last))
    if not has_more and _is_short(call, len(records)):
        return None
    for each in inputs_named(call, NUMBER):
        if each.counts:
            number = _next_number(each, marks)
            return Turn(each.set_in(call, number), not has_more, may_repeat=number == 1)
    for each in inputs_named(call, OFFSET):
        if each.counts:
            return Turn(each.set_in(call, so_far + (each.stated("minimum") or 0)), not has_more)
    return Turn(None) if has_more else None


def _taker(call: Call, cursors: list[PagingInput], marks: PageMarks) -> PagingInput | None:
    """`next_page: 3` is for `page`, and `next_cursor` for the input most like it."""
    stem = marks.cursor_name.removeprefix("next")
    is_count = as_count(marks.cursor) is not None
    counters = [*inputs_named(call, NUMBER), *inputs_named(call, OFFSET)]
    if stem in ("page", "pagenumber", "offset") and is_count:
        cursors = inputs_named(call, OFFSET if stem == "offset" else NUMBER) + cursors

    def distance(each: PagingInput) -> tuple[bool, ...]:
        name = squeezed(str(each.at[-1]))
        return not (stem and stem in name), each in counters, name == "after"

    fitting = [each for each in cursors if is_count or not each.counts]
    return min(fitting, key=distance, default=None)


def _by_link(call: Call, link: str) -> Call | None:
    """A tool that wraps an HTTP API passes its links on, and takes their parameters."""
    query = {squeezed(name): value for name, value in parse_qsl(link.partition("?")[2])}
    turned = call
    for each in (each for kind in (CURSOR, NUMBER, OFFSET) for each in inputs_named(call, kind)):
        if value := query.get(squeezed(str(each.at[-1]))):
            turned = each.set_in(turned, value)
    return None if turned is call else turned


def _has_more(marks: PageMarks, so_far: int) -> bool | None:
    if marks.has_more or marks.cursor is not None:
        return True
    if marks.cursor_name:
        return False
    if marks.total is not None and marks.total > so_far:
        return True
    # Some servers count only the page at hand as their total, so that settles nothing.
    if marks.pages is not None and marks.number is not None and marks.number != marks.pages:
        return marks.number < marks.pages
    return None


def _is_short(call: Call, length: int) -> bool:
    """Only a default size tells: a server may give fewer than it was asked for, and have more."""
    sizes = [*inputs_named(call, PAGE_SIZE), *inputs_named(call, LIMIT)]
    return any(each.given is None and length < (each.stated("default") or 0) for each in sizes)


def _next_number(number: PagingInput, marks: PageMarks) -> int:
    known = (as_count(number.given), marks.number, number.stated("default"))
    return next((each for each in known if each is not None), number.stated("minimum") or 0) + 1


def _id_of(record: Any) -> Any:
    return record.get("id") if isinstance(record, dict) else None
