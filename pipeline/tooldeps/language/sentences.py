"""Where the sentences of a description end."""

import re

_TAG = re.compile(r"</?[a-zA-Z][^<>]{0,200}>")
# One leading character class lets the engine skip ahead to each possible end.
_END = re.compile(
    r"[.!?;\n。；](?:(?<=[。；])"  # noqa: RUF001
    r"|(?<=\n)(?:\s*\n|\s*(?=[-*•A-Z]|\d+[.)] ))"
    r"|(?<!\n)(?<!e\.g\.)(?<!i\.e\.)(?:\s+|$))"
)


def without_tags(text: str) -> str:
    return _TAG.sub("", text) if "<" in text else text


def split_sentences(text: str, most: int = 0) -> list[str]:
    """A line break ends one only before a capital or a bullet, since docstrings are wrapped."""
    found = [part for part in _END.split(text, most) if part.strip()]
    return found[:most] if most else found
