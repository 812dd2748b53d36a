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


def heading_after(text: str) -> str:
    """The two top lines of a table that is still open where the text ends."""
    lines = text.rstrip("\n").split("\n") if "|" in text else []
    for number in range(len(lines) - 1, 0, -1):
        if "|" not in lines[number]:
            break
        if _RULE.fullmatch(lines[number].strip()):
            return f"{lines[number - 1]}\n{lines[number]}\n"
    return ""
