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
    RESUMING,
    PagingInput,
    paging_inputs,
)
from tooldeps.invokers.seam import Call, Outcome
from tooldeps.results.page_marks import PageMarks, as_count, is_token, page_marks, squeezed
from tooldeps.schemas.paths import select


@dataclass(frozen=True, slots=True)
class Turn:
    call: Call | None  # None where there is more, and no way to ask for it
    is_guess: bool = False  # nothing said that there is more
    is_full: bool = False  # the last page had as many records as a page can
    is_short: bool = False  # it had fewer than a page has by default
    may_repeat: bool = False  # it asks for page 1, in case the first was page 0
    is_led: bool = False  # by a link or a cursor


@dataclass(slots=True)
class Progress:
    """What has been read, with the page at hand."""

    noun: str  # the key that holds the records
    size: int  # of the first page
    records: int
    pages: int = 1
    was_led: bool = False  # to this page, by a link or a cursor


def next_turn(call: Call, page: Outcome, records: list[Any] | None, read: Progress) -> Turn | None:
    """None at the end of the list. `records` are those of the page, if it holds a list."""
    marks = _ruled(call, page, read.noun)
    cursors = paging_inputs(call, CURSOR)
    if marks.has_more is False or call.paging.get("whole"):
        return None
    if page.next_page:
        return Turn(replace(call, page=page.next_page), is_led=True)
    if records is None and not (cursors and marks.cursor):
        is_record = isinstance(page.result, dict) and not marks.has_more
        return Turn(None) if not is_record and (marks.has_more or marks.hints_at_more) else None
    dead_end = Turn(None) if marks.has_more or (marks.total or 0) > read.records else None
    if call.page:  # the links have ended
        return dead_end
    if marks.cursor is not None and (taker := _taker(call, cursors, marks)):
        is_echo = taker.given == marks.cursor and "next" not in marks.cursor_name
        turn = Turn(taker.set_in(call, marks.cursor), is_led=True)
        return None if is_echo and not marks.has_more else turn
    if marks.link:
        return Turn(_by_link(call, marks.link), is_led=True)
    if _has_more(marks, read) is False:
        return None
    if turned := _by_namesake(call, marks):
        return Turn(turned, is_led=True)
    if not records or (read.was_led and not (dead_end or marks.cursor or marks.hints_at_more)):
        return dead_end
    return _by_counting(call, marks, records, read)


def _by_counting(call: Call, marks: PageMarks, records: list[Any], read: Progress) -> Turn | None:
    """Where the result holds nothing to send back. A server may cap a page, so it is asked on."""
    has_more = _has_more(marks, read)
    size = _page_size(call, marks)
    is_full = len(records) == size and marks.total != read.records
    is_short = not is_full and _is_short(call, len(records))
    if is_short and not has_more and marks.total == read.records:
        return None
    # A later page as long as the first is full too, though nothing states a size.
    is_even = read.pages > 1 and len(records) == read.size and marks.total != read.records
    turn = Turn(None, not has_more, is_full or is_even, is_short and not is_even)
    last = _id_of(records[-1])
    by_id = [each for each in paging_inputs(call, LAST_ID) if last and not each.may_be_a_date]
    if by_id and (has_more or is_full):
        return replace(turn, call=by_id[0].set_in(call, last))
    for each in paging_inputs(call, NUMBER):
        if each.may_count:
            number = _next_number(each, marks)
            return replace(turn, call=each.set_in(call, number), may_repeat=number == 1)
    for each in paging_inputs(call, OFFSET):
        if each.may_count:
            first = each.stated("minimum") or each.stated("default") or 0
            return replace(turn, call=each.set_in(call, read.records + first))
    for each in by_id:
        # A value that the caller gave is a filter, and must stay.
        if each.may_count and (each.given is None or read.pages > 1):
            return replace(turn, call=each.set_in(call, last))
    return Turn(None) if has_more or is_full or marks.hints_at_more else None


def _ruled(call: Call, page: Outcome, noun: str) -> PageMarks:
    """The page's marks, with those that a rule points to in their place."""
    marks = page_marks(page.result, page.page_headers, noun)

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


def _by_namesake(call: Call, marks: PageMarks) -> Call | None:
    """`next_since` is for `since`, `next: {from: 7}` for `from`, a `marker` for itself."""
    resuming = paging_inputs(call, RESUMING) + paging_inputs(call, CURSOR)
    for each in paging_inputs(call):
        value, own = marks.found.get(f"next{each.name}"), marks.found.get(each.name)
        if value is None and each in resuming and (is_token(own) or isinstance(own, list)):
            value = None if each.may_be_a_date else own
        if value not in (None, "", [], each.given) and not isinstance(value, bool):
            return each.set_in(call, value)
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


def _has_more(marks: PageMarks, read: Progress) -> bool | None:
    if marks.has_more or marks.cursor is not None:
        return True
    if marks.total is not None and marks.total > read.records:
        return True
    if marks.cursor_name:
        return False
    # Some servers count only the page at hand as their total, so that settles nothing.
    if marks.pages is not None and marks.number is not None and marks.number != marks.pages:
        return marks.number < marks.pages
    return True if marks.number is None and (marks.pages or 0) > read.pages else None


def _is_short(call: Call, length: int) -> bool:
    """Only a default size tells: a server may give fewer than it was asked for, and have more."""
    sizes = [*paging_inputs(call, PAGE_SIZE), *paging_inputs(call, LIMIT)]
    return any(each.given is None and length < (each.stated("default") or 0) for each in sizes)


def _next_number(number: PagingInput, marks: PageMarks) -> int:
    known = (as_count(number.given), marks.number, number.stated("default"))
    return next((each for each in known if each is not None), number.stated("minimum") or 0) + 1


def _id_of(record: Any) -> Any:
    return record.get("id") if isinstance(record, dict) else None
