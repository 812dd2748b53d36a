"""Finds pagination in a result: its cursor, next link, total and the like."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from tooldeps.support.loose import as_dict, as_list

_DEEPEST = 4
_LINK = re.compile(r"https?://|/[^?]*\?|\?|[\w./-]+\?\w+=")
_BARE_PATH = re.compile(r"/[a-z][a-z\d_.-]*(/[\w.~%:=-]+)+/?")
_NEXT_LINK = re.compile(
    r"(.*links?|.*pag(e|ing|ination)|meta(data)?|info|data|odata|x)?"
    r"next(page|records|results)?(link|url|uri|href|path)?"
)
_LINK_LISTS = ("link", "links")
_NEXT_CURSOR = re.compile(
    "(next(page)?(cursor|token|marker|offset|after|number|start|key|id)?"
    "|(end|after)cursor|cursorafter|continuation(token)?)$"
)
_ANY_CURSOR = "(page)?cursor|(page|pagination|continuation)token|continuation|continue|after|offset"
# These mean that there is more, though they may not say how to ask for it.
_SIGN_OF_MORE = re.compile(
    "^next(?!.*(at|time|date|sync|step|run|due|action|poll))|cursor$|lastevaluated|bookmark|scrollid"
)
_HAS_MORE = (
    "(x)?((has|is)?more(results|items|pages|records|data)?(available)?|hasnext(page)?"
    "|(is|results?)?(truncated|partial|incomplete)(results)?)"
)
_IS_LAST = "(is)?last(page)?|(is)?(done|complete)|isend|endoflist"
_TOTAL = (
    "(x|paging|pagination)?total(count|results?|items|records?|elements|entries|size|hits|rows"
    "|matches)?(count)?|count|odatacount|numfound|nbhits|(result|record|item|match)s?count"
)
_PAGES = "(x)?(total|num|nb)?pages|pagecount|lastpage"
_SIZE = "(x)?(limit|(items|results)?perpage|page(size|len)|maxresults)"
_MORE_IN_PROSE = re.compile(
    r"\b(?:showing|first|top|returned) (?:\d+ ?(?:-|to) ?)?(\d+)(?: \w+)? (?:out )?of (\d+)"
    r"|\bpage (\d+) ?(?:of|/) ?(\d+)|\b(?:and|are) [1-9]\d* more\b|(?<!no )\bmore \w+ available"
    r"|\bnext[ _]?(?:page|cursor)\w*\W{0,3}[:=] ?(?!none|null)\S|\bresults? (?:\w+ )?truncated",
    re.IGNORECASE,
)
_PROSE_ENDS = 400  # characters at either end of a text, where such a remark stands


def marks_in(result: Any, at: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    """The scalars that lie around a result's records, and in none of them."""
    if isinstance(result, dict) and len(at) < _DEEPEST:
        for key, value in result.items():
            if isinstance(value, dict):
                yield from marks_in(value, (*at, key))
            elif not isinstance(value, list):
                yield (*at, key), value
            elif squeezed(key) in _LINK_LISTS:
                yield from ((("links", name), address) for name, address in _related(value))


def _related(links: list[Any]) -> Iterator[tuple[str, Any]]:
    """Links as `{"rel": "next", "href": ...}`."""
    for link in map(as_dict, links):
        relations = link.get("rel") or link.get("relation") or link.get("name") or ()
        address = link.get("href") or link.get("url") or link.get("uri")
        for name in relations.split() if isinstance(relations, str) else as_list(relations):
            yield str(name), address


def squeezed(*names: str) -> str:
    """One spelling for `next_page`, `nextPage` and `next.page`."""
    return re.sub("[^a-z]", "", "".join(names).lower())


def is_link(value: Any) -> bool:
    """A cursor in base64 may start with a slash too, and is not made of words."""
    return isinstance(value, str) and bool(_LINK.match(value) or _BARE_PATH.fullmatch(value))


def next_link_in(result: Any) -> str:
    links = (value for at, value in marks_in(result) if _NEXT_LINK.fullmatch(squeezed(*at)))
    return next(filter(is_link, links), "")


def is_page_header(name: str) -> bool:
    word = squeezed(name)
    counts = "total" in word and re.fullmatch(f"{_TOTAL}|{_PAGES}", word)
    return bool(counts or _NEXT_CURSOR.search(word) or re.fullmatch(f".*cursor|{_HAS_MORE}", word))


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
    size: int | None  # of a full page
    hints_at_more: bool


def page_marks(result: Any, headers: Mapping[str, str] | None = None) -> PageMarks:
    found = [*marks_in(result), *(((name,), value) for name, value in (headers or {}).items())]
    marks = [(squeezed(*at[-1:]), squeezed(*at), value) for at, value in found]

    def named(pattern: str) -> list[tuple[str, Any]]:
        return [(name, value) for name, _, value in marks if re.fullmatch(pattern, name)]

    def counts(pattern: str) -> list[int]:
        return [n for _, value in named(pattern) if (n := as_count(value)) is not None]

    flags = [flag for _, value in named(_HAS_MORE) if (flag := _as_flag(value)) is not None]
    flags += [not value for _, value in named(_IS_LAST) if isinstance(value, bool)]
    flags += [True for left in counts("remaining(count|items|results)?") if left]
    marks = [mark for mark in marks if not isinstance(mark[2], bool)]
    cursors = [(name, value) for name, whole, value in marks if _NEXT_CURSOR.search(whole)]
    cursors = cursors or [
        (name, value)
        for name, value in named(f"(x[a-z]*)?({_ANY_CURSOR})")
        if not name.endswith("offset") or _is_token(value)
    ]
    signs = [(squeezed(key), v) for at, v in found for key in at if _is_sign(squeezed(key), v)]
    name, cursor = next((each for each in cursors if each[1]), next(iter(cursors), ("", None)))
    totals = counts(_TOTAL) + [v for _, whole, v in marks if whole.endswith("totalvalue")]
    return PageMarks(
        # `truncated: false` says that nothing was cut from this page, and no more.
        has_more=True if any(flags) else False if flags and not _only_cut(found) else None,
        cursor=cursor if cursor and not is_link(cursor) else None,
        cursor_name=name,
        link=next_link_in(result),
        number=next(iter(counts("(current)?page(number|num|no|index)?")), None),
        pages=next(iter(counts(_PAGES)), None),
        total=max((each for each in totals if isinstance(each, int)), default=None),
        size=next(iter(counts(_SIZE)), None),
        hints_at_more=bool(signs) or _says_more(result),
    )


def _is_sign(name: str, value: Any) -> bool:
    return bool(value and _SIGN_OF_MORE.search(name)) and not name.startswith(("prev", "start"))


def _only_cut(found: list[tuple[tuple[str, ...], Any]]) -> bool:
    names = (squeezed(at[-1]) for at, value in found if _as_flag(value) is not None)
    flags = [name for name in names if re.fullmatch(f"{_HAS_MORE}|{_IS_LAST}", name)]
    return all(re.search("partial|incomplete|^truncated", name) for name in flags)


def _as_flag(value: Any) -> bool | None:
    return {"true": True, "1": True, "false": False, "0": False}.get(str(value).lower())


def _says_more(result: Any) -> bool:
    texts = [result] if isinstance(result, str) else result[-1:] if isinstance(result, list) else []
    for text in (each for each in texts if isinstance(each, str)):
        for found in _MORE_IN_PROSE.finditer(f"{text[:_PROSE_ENDS]}\n{text[-_PROSE_ENDS:]}"):
            numbers = [int(each[:18]) for each in found.groups() if each]
            if not numbers or numbers[0] < numbers[1]:
                return True
    return False


def _is_token(value: Any) -> bool:
    return isinstance(value, str) and as_count(value) is None


def records_in(result: Any, depth: int = 0) -> list[Any] | None:
    """The list that a page is for. What has an id of its own is a record, unless it links pages."""
    if isinstance(result, list):
        return result
    if not isinstance(result, dict) or depth == _DEEPEST:
        return None
    if "id" in result and not (next_link_in(result) or _has_page_links(result)):
        return None
    members = (value for key, value in result.items() if squeezed(key) not in _LINK_LISTS)
    lists = [found for v in members if (found := records_in(v, depth + 1)) is not None]
    if not lists and depth == 0:
        lists = [v for v in result.values() if isinstance(v, list) and not any(_related(v))]
    return max(
        lists, key=lambda each: (bool(each and isinstance(each[0], dict)), len(each)), default=None
    )


def _has_page_links(result: dict[str, Any]) -> bool:
    """The last page has no `next`, and is known by its total beside a link to itself."""
    return "total" in result and any(at[0] == "links" for at, _ in marks_in(result))


def joined_pages(first: Any, later: Any) -> Any:
    """One result in the shape of the first page, with the records of both."""
    if isinstance(first, list) and isinstance(later, list):
        return first if first == later else first + later  # each page repeats a list of columns
    if isinstance(first, dict) and isinstance(later, dict):
        return {key: joined_pages(first.get(key), later.get(key)) for key in first | later}
    return later if first is None else first
