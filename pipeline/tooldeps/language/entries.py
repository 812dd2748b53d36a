"""Descriptions that document each input under its name."""

import re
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
    text, position = description[:MAX_TEXT], 0
    while match := _ENTRY.search(text, position):
        typed = _TYPE_LINE.match(match["text"])
        entries.setdefault(
            match["name"], " ".join(match["text"][typed.end() if typed else 0 :].split())
        )
        position = match.start("text")  # a heading's entries hang under it
    return entries
