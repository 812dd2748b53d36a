"""Finds pagination in a result: its cursor, next link, total and the like."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from tooldeps.language.words import singular
from tooldeps.results.values import parsed
from tooldeps.support.loose import as_dict, as_list

Place = tuple[str, ...]  # the keys that lead to a value

_DEEPEST = 4
_LINK = re.compile(r"https?://|/[^?]*\?|\?|[\w./-]+\?\w+=")
_BARE_PATH = re.compile(r"/[a-z][a-z\d_.-]*(/[\w.~%:=-]+)+/?")
_NEXT_LINK = re.compile(r"(.*)next(page|records|results)?(link|url|uri|href|path)?")
_AROUND_A_LINK = re.compile("(.*links?|.*pag(e|ing|ination)|meta(data)?|info|data|odata|x)?")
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
_IS_LAST = "(is)?last(page)?|isend|endoflist"
# Only one value of these tells: `done: true` may be said of a job, and `more_info` of anything.
_MORE_IF_TRUE = "(has)?more.+|.*exceeded.*limit|.*limit(exceeded|reached)"
_MORE_IF_FALSE = "(is)?(done|complete)"
_TOTAL = (
    "(x|paging|pagination)?total(count|results?|items|records?|elements|entries|size|hits|rows"
    "|matches)?(count)?|count|odatacount|(total|num)?(found|matched)|nbhits"
    "|(result|record|item|match)s?count|totalavailable"
)
_PAGES = "(x)?(total|num|nb)?pages|pagecount|lastpage"
_SIZE = "(x)?(limit|(items|results)?perpage|page(size|len)|maxresults)"
_MORE_IN_PROSE = re.compile(
    r"\b(?:showing|first|top|returned) (?:\d+ ?(?:-|to) ?)?(\d+)(?: \w+)? (?:out )?of (\d+)"
    r"|\bpage (\d+) ?(?:of|/) ?(\d+)|\b(?:and|are) [1-9]\d* more\b"
    r"|(?<!no )\bmore \w+ (?:are )?(?:available|exist|remain)"
    r"|\bagain with \W?(?:offset|page|cursor)"
    r"|\bnext[ _]?(?:page|cursor)\w*\W{0,3}[:=] ?(?!none|null)\S|\bresults? (?:\w+ )?truncated",
    re.IGNORECASE,
)
_REMARKS = "message|msg|note|notice|warning|hint|info|summary|result"
_PROSE_ENDS = 400  # characters at either end of a text, where such a remark stands


def marks_in(result: Any, at: Place = ()) -> Iterator[tuple[Place, Any]]:
    """The values that lie around a result's records, and in none of them."""
    if isinstance(result, list) and not at:
        body = body_of(result)
        for block in (*_notes_among(result), *[body] * isinstance(body, dict)):
            yield from marks_in(block) if isinstance(block, dict) else [(("note",), block)]
    elif isinstance(result, dict) and len(at) < _DEEPEST:
        for key, value in result.items():
            is_pointer = isinstance(value, list) and re.search("^next$|after$", squeezed(key))
            held = value[0] if is_pointer and len(value) == 1 else value
            if isinstance(held, dict):
                yield from marks_in(held, (*at, key))
            elif is_pointer or not isinstance(held, list):
                yield (*at, key), held
            elif squeezed(key) in _LINK_LISTS:
                yield from ((("links", name), address) for name, address in _related(held))


def _notes_among(blocks: list[Any]) -> list[Any]:
    """A list may open or end with a remark on itself: "Showing 3 of 7", or `{"total": 7}`."""

    def is_note(block: Any, neighbour: Any) -> bool:
        if not isinstance(neighbour, dict | list) or not isinstance(block, dict):
            return isinstance(block, str) and isinstance(neighbour, dict | list)
        is_flat = not any(isinstance(value, list) for value in block.values())
        return is_flat and block.keys().isdisjoint(as_dict(neighbour)) and _has_page_keys(block)

    ends = [(blocks[0], blocks[1]), (blocks[-1], blocks[-2])] if len(blocks) > 1 else []
    return [block for block, neighbour in ends if is_note(block, neighbour)]


def body_of(result: Any) -> Any:
    """Without the notes among its content blocks."""
    if not isinstance(result, list) or not (notes := _notes_among(result)):
        return result
    rest = [block for block in result if not any(block is note for note in notes)]
    return rest[0] if len(rest) == 1 and any(lists_in(rest[0])) else rest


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
    """Under an unusual key, only a link with a query counts: a record may link to the next one."""
    for at, value in marks_in(result):
        found = _NEXT_LINK.fullmatch(squeezed(*at))
        if found and is_link(value) and ("?" in value or _AROUND_A_LINK.fullmatch(found[1])):
            return str(value)
    return ""


def is_page_header(name: str) -> bool:
    word = squeezed(name)
    counts = "total" in word and re.fullmatch(f"{_TOTAL}|{_PAGES}", word)
    others = f".*cursor|{_HAS_MORE}|(content|next)range|x?pagination.*"
    return bool(counts or _NEXT_CURSOR.search(word) or re.fullmatch(others, word))


def marks_beside(blocks: Iterable[Any], meta: Any) -> dict[str, str]:
    """What an MCP reply says of its pages outside its value, in the form of headers."""
    marks = {at[-1]: str(value) for at, value in marks_in(meta) if value and is_page_header(at[-1])}
    texts = (parsed(as_dict(block).get("text")) for block in blocks)
    return marks | {"note": "more results exist"} if any(map(_says_more, texts)) else marks


def _header_marks(headers: Mapping[str, str]) -> Iterator[tuple[Place, Any]]:
    for name, text in headers.items():
        if squeezed(name) == "contentrange":  # as "items 0-24/319"
            yield ("total",), text.rpartition("/")[2]
        else:
            yield from marks_in({re.sub("(?i)^(x-)?pagination-", "", name): parsed(text)})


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
    found: Mapping[str, Any]  # every mark, by its own name and with its parent's


def page_marks(result: Any, headers: Mapping[str, str], noun: str) -> PageMarks:
    """`noun` is the key that holds the records."""
    found = [*marks_in(result), *_header_marks(headers)]
    marks = [(squeezed(*at[-1:]), squeezed(*at), value) for at, value in found]

    def named(pattern: str) -> list[tuple[str, Any]]:
        return [(name, value) for name, _, value in marks if re.fullmatch(pattern, name)]

    def counts(pattern: str) -> list[int]:
        return [n for _, value in named(pattern) if (n := as_count(value)) is not None]

    flags = [flag for _, value in named(_HAS_MORE) if (flag := _as_flag(value)) is not None]
    flags += [not value for _, value in named(_IS_LAST) if isinstance(value, bool)]
    flags += [True for _, value in named(_MORE_IF_TRUE) if value is True]
    flags += [True for _, value in named(_MORE_IF_FALSE) if value is False]
    flags += [True for left in counts("remaining(count|items|results)?") if left]
    marks = [mark for mark in marks if not isinstance(mark[2], bool)]
    cursors = [(name, value) for name, whole, value in marks if _NEXT_CURSOR.search(whole)]
    cursors = cursors or [
        (name, value)
        for name, value in named(f"(x[a-z]*)?({_ANY_CURSOR})")
        if not name.endswith("offset") or is_token(value)
    ]
    signs = [(squeezed(key), v) for at, v in found for key in at if _is_sign(squeezed(key), v)]
    name, cursor = next((each for each in cursors if each[1]), next(iter(cursors), ("", None)))
    totals = counts(_TOTAL) + [v for _, whole, v in marks if whole.endswith("totalvalue")]
    if noun := squeezed(noun):  # as `total_pots` or `pot_count`
        nouns = f"({noun}|{singular(noun)})"
        totals += counts(f"(total|num){nouns}(count)?|{nouns}(count|total)")
    remarks = [value for _, value in named(_REMARKS)]
    remarks += result[-1:] if isinstance(result, list) else [result]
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
        hints_at_more=bool(signs) or any(map(_says_more, remarks)),
        found={squeezed(*at[-n:]): value for n in (2, 1) for at, value in found},
    )


def _is_sign(name: str, value: Any) -> bool:
    return bool(value and _SIGN_OF_MORE.search(name)) and not name.startswith(("prev", "start"))


def _only_cut(found: list[tuple[Place, Any]]) -> bool:
    names = (squeezed(at[-1]) for at, value in found if _as_flag(value) is not None)
    flags = [name for name in names if re.fullmatch(f"{_HAS_MORE}|{_IS_LAST}", name)]
    return all(re.search("partial|incomplete|^truncated", name) for name in flags)


def _as_flag(value: Any) -> bool | None:
    return {"true": True, "1": True, "false": False, "0": False}.get(str(value).lower())


def _says_more(text: Any) -> bool:
    ends = f"{text[:_PROSE_ENDS]}\n{text[-_PROSE_ENDS:]}" if isinstance(text, str) else ""
    for found in _MORE_IN_PROSE.finditer(ends):
        numbers = [int(each[:18]) for each in found.groups() if each]
        if not numbers or numbers[0] < numbers[1]:
            return True
    return False


def is_token(value: Any) -> bool:
    return isinstance(value, str) and as_count(value) is None


def records_in(result: Any) -> list[Any] | None:
    """The likeliest list for a page to be about."""
    lists = (records for _, records in lists_in(result))
    return max(
        lists, key=lambda each: (bool(each and isinstance(each[0], dict)), len(each)), default=None
    )


def lists_in(
    result: Any, at: Place = (), *, is_pageable: bool = False
) -> Iterator[tuple[Place, list[Any]]]:
    """What has an id of its own is a record, unless it is marked as a page too.

    An order has a `total`, so such a key counts only if the tool `is_pageable`.
    """
    if (records := as_records(result)) is not None:
        yield at, records
    elif isinstance(result, dict) and len(at) < _DEEPEST:
        is_marked = "id" not in result or (is_pageable and _has_page_keys(result))
        if not (is_marked or next_link_in(result) or _has_page_links(result)):
            return
        links = [key for key in result if squeezed(key) in _LINK_LISTS]
        found = [
            each for k, v in result.items() if k not in links for each in lists_in(v, (*at, k))
        ]
        if not found and not at:  # the records may themselves be links
            lists = ((key, result[key]) for key in links if isinstance(result[key], list))
            found = [((key,), each) for key, each in lists if not any(_related(each))]
        yield from found


def as_records(value: Any) -> list[Any] | None:
    """A list, or a table of records by their ids."""
    if isinstance(value, dict) and value:
        is_table = all(str(as_dict(each).get("id")) == key for key, each in value.items())
        return list(value.values()) if is_table else None
    return value if isinstance(value, list) else None


def _has_page_keys(fields: dict[str, Any]) -> bool:
    pattern = f"{_HAS_MORE}|{_TOTAL}|{_PAGES}|{_SIZE}|{_ANY_CURSOR}|next.*|page|pagination"
    return any(re.fullmatch(pattern, squeezed(key)) for key in fields)


def _has_page_links(result: dict[str, Any]) -> bool:
    """The last page has no `next`, and is known by its total beside a link to itself."""
    return "total" in result and any(at[0] == "links" for at, _ in marks_in(result))
