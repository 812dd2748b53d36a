"""What a result says of the pages that follow it."""

import re
from collections.abc import Iterator
from typing import Any

_DEEPEST = 4
_LINK = re.compile(r"https?://|/[^?]*\?|\?")
_NEXT_LINK = re.compile(
    r"(.*links?|.*pag(e|ing|ination)|meta(data)?|info|data|odata)?next(page)?(link|url|uri|href)?"
)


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
