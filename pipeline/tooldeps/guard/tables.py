"""Markdown tables in a result, whose headings say what each cell is."""

import re
from collections.abc import Iterator

_RULE = re.compile(r"[ |:]*+-[-:]*+ *+\|[-|: ]*+")
_BAR = re.compile(r"(?<!\\)\|")
_MARKUP = " \t*`"


def has_table(text: str) -> bool:
    return "|" in text and any(_RULE.fullmatch(line.strip()) for line in text.split("\n"))


def headed(text: str) -> Iterator[tuple[str, str]]:
    """Each cell with its heading. Any other line comes whole, with none."""
    headings: list[str] = []
    previous = ""
    for line in text.split("\n"):
        if _RULE.fullmatch(line.strip()):
            headings = _cells(previous)
        elif "|" in line and len(cells := _cells(line)) == len(headings):
            yield from zip(cells, headings, strict=True)
        else:
            headings = headings if "|" in line else []
            yield line, ""
        previous = line


def _cells(line: str) -> list[str]:
    inner = line.strip().removeprefix("|").removesuffix("|")
    return [cell.strip(_MARKUP) for cell in _BAR.split(inner)]
