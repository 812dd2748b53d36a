"""The values inside JSON: where each sits, whether it looks like an id, whether it was said."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any
from urllib.parse import unquote

from tooldeps.language.words import terms
from tooldeps.schemas.paths import Location, name_at

LONGEST_VALUE = 2000

_AMOUNTS = frozenset({"count", "length", "limit", "offset", "page", "size", "total"})
_HEX_ID = re.compile(r"[0-9a-f]{32,}", re.IGNORECASE)
_MOMENT = re.compile(r"\d{4}[-/]\d\d[-/]\d\d(?:T[\d:.,]+(?:Z|[-+][\d:]+)?)?|\d\d?:\d\d[\d:.]*")
# Versions, small or round numbers, and names such as sha256.
_COMMON = re.compile(
    r"v?\d{1,3}(?:\.\d+)+|-?\d{1,5}|\d{1,3}0{3,}|(?i:sha|utf|base|aes|rsa|iso|int|float)-?\d[-\d]*"
)


def parsed(value: Any) -> Any:
    """Open up a string that holds a JSON object or array."""
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            pass
    return value


def walk(value: Any) -> Iterator[tuple[Location, Any]]:
    """Yield a value and all within it, in order. A container that recurs is entered once."""
    pending: list[tuple[Location, Any]] = [((), value)]
    entered = set()
    while pending:
        location, value = pending.pop()
        yield location, value
        if isinstance(value, Mapping | list | tuple) and id(value) not in entered:
            entered.add(id(value))
            members = value.items() if isinstance(value, Mapping) else enumerate(value)
            pending += reversed([((*location, key), member) for key, member in members])


def leaves(value: Any) -> Iterator[tuple[Location, Any]]:
    return (pair for pair in walk(value) if not isinstance(pair[1], Mapping | list | tuple))


def text_of(value: Any) -> str:
    """One spelling for 42, 42.0 and "42"."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def could_be_key(value: Any) -> bool:
    return isinstance(value, str | int | float) and not isinstance(value, bool) and value != ""


def looks_like_id(value: str) -> bool:
    """Whether a value can only be copied. A name, a date or a time can be put in other words."""
    if len(value.split()) != 1 or _MOMENT.fullmatch(value):
        return False
    case_changes = len(re.findall(r"[a-z][A-Z]", value))
    return bool(re.search(r"[\d@]", value)) or 12 <= len(value) <= case_changes * 4


def is_distinctive(value: str) -> bool:
    """Whether a value is a link or an id that is too particular to turn up twice by chance."""
    if len(value) < 5 or " " in value or _COMMON.fullmatch(value):
        return False
    is_rare = len(value) >= 8 or "@" in value[1:] or sum(map(str.isdigit, value)) >= 3
    return "://" in value or (is_rare and looks_like_id(value.removeprefix("@")))


def is_plain_word(value: str) -> bool:
    """Whether a value reads as a name, such as "receipts" or "Team Calendar"."""
    return value.replace(" ", "").isalpha() and (value.islower() or value.istitle())


class SearchableText:
    """The scalars of some content, searchable by whole token."""

    def __init__(self, content: Any) -> None:
        self.values: set[str] = set()
        for location, value in leaves(content):
            if (opened := parsed(value)) is not value:
                self.values |= SearchableText(opened).values
            elif not _is_amount(location, value) and value is not None:
                self.values.add(text_of(value))
            # Some results are maps from id to record.
            self.values.update(
                key for key in location if isinstance(key, str) and not key.isalpha()
            )

    @cached_property
    def _joined(self) -> str:
        text = "\n".join(self.values)
        # A Python repr or broken JSON leaves line breaks escaped, right up against an id.
        return f"{text}\n{unquote(text)}".replace("\\n", "\n")

    @cached_property
    def _lowered(self) -> str:
        return self._joined.lower()

    def holds(self, value: str, *, any_case: bool = False) -> bool:
        """12 is in "#12" and ".../12/files", but not in 123, 1.12, 12:30 or 2024-12-05."""
        if value in self.values or len(value) > LONGEST_VALUE:
            return value in self.values
        if _HEX_ID.fullmatch(bare := value.replace("-", "")):  # links drop the dashes of a UUID
            pattern = rf"(?i)(?<![0-9a-z]){'-?'.join(bare)}(?![0-9a-z])"
            return bool(re.search(pattern, self._joined))
        if value.lower() not in self._lowered:
            return False
        before, after = r"(?<![0-9A-Za-z])(?<![0-9A-Za-z][-_.@+])", r"(?![-_.@+]?[0-9A-Za-z])"
        if value.isdigit():
            before, after = rf"{before}(?<!\d:)", rf"{after}(?!:\d)"
        flags = re.IGNORECASE if any_case or "@" in value else 0
        return bool(re.search(before + re.escape(value) + after, self._joined, flags))


def _is_amount(location: Location, value: Any) -> bool:
    return isinstance(value, int | float) and not _AMOUNTS.isdisjoint(terms(name_at(location))[-1:])
