"""What a result says of the pages that follow it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

_DEEPEST = 4
_LINK = re.compile(r"https?://|/[^?]*\?|\?")
_NEXT_LINK = re.compile(
    r"(.*links?|.*pag(e|ing|ination)|meta(data)?|info|data|odata)?next(page)?(link|url|uri|href)?"
)
_NEXT_CURSOR = re.compile(
    "(next(page)?(cursor|token|marker|offset|after|number)?|(end|after)cursor|cursorafter)$"
)
_ANY_CURSOR = "(page)?cursor|(page|pagination|continuation)token|continuation|continue|after|offset"
_HAS_MORE = "(has)?more(results|items|pages|records)?|hasnext(page)?|istruncated"


def marks_in(result: Any, at: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    """The scalars that lie around a result's records, and in none of them."""
    if isinstance(result, dict) and len(at) < _DEEPEST:
        for key, value in result.items():
            if isinstance(value, dict):
                yield from marks_in(value, (*at, key))
            elif not isinstance(value, list):
                yield (*at, key), value


def squeezed(*names: str) -> str:
    """One spelling for `next_page`, `nextPage` and `next.page`."""
    return re.sub("[^a-z]", "", "".join(names).lower())


def is_link(value: Any) -> bool:
    return isinstance(value, str) and bool(_LINK.match(value))


def next_link_in(result: Any) -> str:
    links = (value for at, value in marks_in(result) if _NEXT_LINK.fullmatch(squeezed(*at)))
    return next(filter(is_link, links), "")


def as_count(value: Any) -> int | None:
    text = str(value)
    return int(text) if text.isascii() and text.isdigit() and len(text) < 19 else None


@dataclass(frozen=True, slots=True)
class PageMarks:
    has_more: bool | None
    cursor: Any  # or the number of the next page, or its offset
    cursor_name: str  # empty if the result has no such field, even an empty one
    link: str
    number: int | None
    pages: int | None
    total: int | None


def page_marks(result: Any) -> PageMarks:
    marks = [(squeezed(*at[-1:]), squeezed(*at), value) for at, value in marks_in(result)]

    def named(pattern: str) -> list[tuple[str, Any]]:
        return [(name, value) for name, _, value in marks if re.fullmatch(pattern, name)]

    def count(pattern: str) -> int | None:
        return next((n for _, v in named(pattern) if (n := as_count(v)) is not None), None)

    flags = [value for _, value in named(_HAS_MORE) if isinstance(value, bool)]
    flags += [not value for _, value in named("islast(page)?|last") if isinstance(value, bool)]
    marks = [mark for mark in marks if not isinstance(mark[2], bool)]
    cursors = [(name, value) for name, whole, value in marks if _NEXT_CURSOR.search(whole)]
    cursors = cursors or [
        (name, value) for name, value in named(_ANY_CURSOR) if name != "offset" or _is_token(value)
    ]
    name, cursor = next(iter(cursors), ("", None))
    return PageMarks(
        has_more=next(iter(flags), None),
        cursor=cursor if cursor and not is_link(cursor) else None,
        cursor_name=name,
        link=next_link_in(result),
        number=count("(current)?page(number|num|no|index)?"),
        pages=count("(total|num|nb)?pages|pagecount|lastpage"),
        total=count("total(count|results|items|records|elements|entries)?"),
    )


def _is_token(value: Any) -> bool:
    return isinstance(value, str) and as_count(value) is None


def records_in(result: Any, depth: int = 0) -> list[Any] | None:
    """The list that a page is for. A record with an id of its own is no page."""
    if isinstance(result, list):
        return result
    if not isinstance(result, dict) or "id" in result or depth == _DEEPEST:
        return None
    lists = [found for v in result.values() if (found := records_in(v, depth + 1)) is not None]
    return max(
        lists, key=lambda each: (bool(each and isinstance(each[0], dict)), len(each)), default=None
    )


def joined_pages(first: Any, later: Any) -> Any:
    """One result in the shape of the first page, with the records of both."""
    if isinstance(first, list) and isinstance(later, list):
        return first if first == later else first + later  # each page repeats a list of columns
    if isinstance(first, dict) and isinstance(later, dict):
        return {key: joined_pages(first.get(key), later.get(key)) for key in first | later}
    return later if first is None else first
