"""Working out the call for the next page, by a link, a cursor, a number or an offset."""

from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import parse_qsl

from tooldeps.invokers.paging.inputs import (
    CURSOR,
    LAST_ID,
    LIMIT,
    NUMBER,
    OFFSET,
    PAGE_SIZE,
    PagingInput,
    paging_inputs,
)
from tooldeps.invokers.seam import Call, Outcome
from tooldeps.results.page_marks import (
    PageMarks,
    as_count,
    marks_in,
    page_marks,
    records_in,
    squeezed,
)
from tooldeps.schemas.paths import select


@dataclass(frozen=True, slots=True)
class Turn:
    call: Call | None  # None where there is more, and no way to ask for it
    is_guess: bool = False  # nothing said that there is more
    is_full: bool = False  # the last page had as many records as a page can
    may_repeat: bool = False  # it asks for page 1, in case the first was page 0


def next_turn(call: Call, page: Outcome, so_far: int) -> Turn | None:
    """None at the end of the list. `so_far` counts the records of all pages up to this one."""
    marks, records = _ruled(call, page), records_of(call, page.result)
    cursors = paging_inputs(call, CURSOR)
    if marks.has_more is False or call.paging.get("whole"):
        return None
    if page.next_page:
        return Turn(replace(call, page=page.next_page))
    if records is None and not (cursors and marks.cursor):
        is_record = isinstance(page.result, dict) and not marks.has_more
        return Turn(None) if not is_record and (marks.has_more or marks.hints_at_more) else None
    has_more = _has_more(marks, so_far)
    if call.page:  # the links have ended
        return Turn(None) if marks.has_more or (marks.total or 0) > so_far else None
    if marks.cursor is not None and (taker := _taker(call, cursors, marks)):
        is_echo = taker.given == marks.cursor and "next" not in marks.cursor_name
        return None if is_echo and not marks.has_more else Turn(taker.set_in(call, marks.cursor))
    if marks.link:
        return Turn(_by_link(call, marks.link))
    if has_more is False:
        return None
    if not records:
        return Turn(None) if marks.has_more or (marks.total or 0) > so_far else None
    return _by_namesake(call, page.result) or _by_counting(call, marks, records, so_far)


def _by_counting(call: Call, marks: PageMarks, records: list[Any], so_far: int) -> Turn | None:
    """Where the result holds nothing to send back."""
    has_more = _has_more(marks, so_far)
    size = _page_size(call, marks)
    is_full = len(records) == size and marks.total != so_far
    if (has_more or is_full) and (last := _id_of(records[-1])):
        for each in paging_inputs(call, LAST_ID):
            return Turn(each.set_in(call, last), not has_more, is_full)
    if not has_more and _is_short(call, len(records)):
        return None
    for each in paging_inputs(call, NUMBER):
        if each.may_count:
            number = _next_number(each, marks)
            return Turn(each.set_in(call, number), not has_more, is_full, may_repeat=number == 1)
    for each in paging_inputs(call, OFFSET):
        if each.may_count:
            first = each.stated("minimum") or each.stated("default") or 0
            return Turn(each.set_in(call, so_far + first), not has_more, is_full)
    return Turn(None) if has_more or is_full or marks.hints_at_more else None


def records_of(call: Call, result: Any) -> list[Any] | None:
    if path := call.paging.get("records"):
        return next((value for _, value in select(path, result) if isinstance(value, list)), None)
    return records_in(result)


def _ruled(call: Call, page: Outcome) -> PageMarks:
    """The page's marks, with those that a rule points to in their place."""
    marks = page_marks(page.result, page.page_headers)

    def value_at(place: str) -> Any:
        if not place.startswith("$"):
            return page.page_headers.get(place.lower())
        return next((value for _, value in select(place, page.result)), None)

    if place := call.paging.get("next"):
        cursor = value_at(place)
        marks = replace(marks, cursor=cursor or None, cursor_name="next", has_more=bool(cursor))
    if place := call.paging.get("total"):
        marks = replace(marks, total=as_count(value_at(place)))
    return marks


def _by_namesake(call: Call, result: Any) -> Turn | None:
    """`next_since` is for the input `since`, and `next: {from: 7}` for `from`."""
    offered = {squeezed(*at[-2:]): value for at, value in marks_in(result)}
    offered |= {squeezed(at[-1]): value for at, value in marks_in(result)}
    for each in paging_inputs(call):
        value = offered.get(f"next{each.name}")
        if value not in (None, "", each.given) and not isinstance(value, bool):
            return Turn(each.set_in(call, value))
    return None


def _page_size(call: Call, marks: PageMarks) -> int | None:
    sizes = [*paging_inputs(call, PAGE_SIZE), *paging_inputs(call, LIMIT)]
    known = (as_count(each.given) or each.stated("default") for each in sizes)
    return marks.size or next(filter(None, known), None)


def _taker(call: Call, cursors: list[PagingInput], marks: PageMarks) -> PagingInput | None:
    """`next_page: 3` is for `page`, and `next_cursor` for the input most like it."""
    stem = marks.cursor_name.removeprefix("next")
    is_count = as_count(marks.cursor) is not None
    counters = [*paging_inputs(call, NUMBER), *paging_inputs(call, OFFSET)]
    if stem in ("page", "pagenumber", "offset") and is_count:
        cursors = paging_inputs(call, OFFSET if stem == "offset" else NUMBER) + cursors

    def distance(each: PagingInput) -> tuple[bool, ...]:
        return not (stem and stem in each.name), each in counters, each.name == "after"

    own = (stem, marks.cursor_name) if stem else ()
    cursors = cursors or [each for each in paging_inputs(call) if each.name in own]
    fitting = [each for each in cursors if is_count or not each.counts]
    return min(fitting, key=distance, default=None)


def _by_link(call: Call, link: str) -> Call | None:
    """A tool that wraps an HTTP API passes its links on, and takes their parameters."""
    query = {squeezed(name): value for name, value in parse_qsl(link.partition("?")[2])}
    turned = call
    for each in (each for kind in (CURSOR, NUMBER, OFFSET) for each in paging_inputs(call, kind)):
        if value := query.get(each.name):
            turned = each.set_in(turned, value)
    return None if turned is call else turned


def _has_more(marks: PageMarks, so_far: int) -> bool | None:
    if marks.has_more or marks.cursor is not None:
        return True
    if marks.total is not None and marks.total > so_far:
        return True
    if marks.cursor_name:
        return False
    # Some servers count only the page at hand as their total, so that settles nothing.
    if marks.pages is not None and marks.number is not None and marks.number != marks.pages:
        return marks.number < marks.pages
    return None


def _is_short(call: Call, length: int) -> bool:
    """Only a default size tells: a server may give fewer than it was asked for, and have more."""
    sizes = [*paging_inputs(call, PAGE_SIZE), *paging_inputs(call, LIMIT)]
    return any(each.given is None and length < (each.stated("default") or 0) for each in sizes)


def _next_number(number: PagingInput, marks: PageMarks) -> int:
    known = (as_count(number.given), marks.number, number.stated("default"))
    return next((each for each in known if each is not None), number.stated("minimum") or 0) + 1


def _id_of(record: Any) -> Any:
    return record.get("id") if isinstance(record, dict) else None
