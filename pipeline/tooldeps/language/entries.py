"""Descriptions that document each input under its name."""

import re
from collections.abc import Container, Iterator
from functools import lru_cache

from tooldeps.language.prose import MAX_TEXT

# `name: text`, `- name (type): text` or `:param name: text`, with the lines that hang under it.
_ENTRY = re.compile(
    r"^(?P<indent>[ \t]*+)(?:[-*] +|:param )?[`*]{0,2}(?P<name>\w+)[`*]{0,2} *+"
    r"(?:\([^()\n]{0,60}\) *)?(?::|- )(?P<text>.*(?:\n(?P=indent)[ \t]+\S.*)*)",
    re.MULTILINE,
)
_TYPE_LINE = re.compile(r" *(?:str|int|float|bool|list|dict)\w*[\w\[\], |]*\n", re.IGNORECASE)


@lru_cache(1 << 10)
def documented(description: str) -> dict[str, str]:
    """What a tool's description says under each name, as a docstring's `Args:` does."""
    entries: dict[str, str] = {}
    for match in _entries(description):
        typed = _TYPE_LINE.match(match["text"])
        text = match["text"][typed.end() if typed else 0 :]
        entries.setdefault(match["name"], " ".join(text.split()))
    return entries


def without_entries(description: str, names: Container[str]) -> str:
    text = description[:MAX_TEXT]
    for match in _entries(description):
        if match["name"] in names:
            text = text.replace(match[0], "", 1)
    return text


def _entries(description: str) -> Iterator[re.Match[str]]:
    position = 0
    while match := _ENTRY.search(description, position, MAX_TEXT):
        yield match
        position = match.start("text")  # a heading's entries hang under it
