"""The values inside JSON: where each sits, whether it looks like an id, whether it was said."""

import ast
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from tooldeps.results.mentions import lowered, places, readings, stands_alone
from tooldeps.schemas.paths import Location

LONGEST_VALUE = 2000
_LONGEST_REPR = 200_000  # Python parses its own syntax slowly, and in much memory

UUID = re.compile("-?".join(f"([0-9a-f]{{{n}}})" for n in (8, 4, 4, 4, 12)), re.IGNORECASE)

_ONE_TOKEN = re.compile(r"[#@]?[0-9A-Za-z_.:=+-]{7,}")
_RUN = re.compile(r"[0-9A-Za-z]{7,}")
_COMPACT_MOMENT = re.compile(r"\d{8}T\d{2,6}Z?")
# Sizes and durations, such as 390x844x3, 2h30m and PT1H30M.
_MEASURE = re.compile(r"(?i)\d{1,5}(?:x\d{1,5})+|P?(?:\d{1,3}[wd])*T?(?:\d{1,3}[hms]){1,3}")
_CAMEL_CASE = re.compile(r"[A-Za-z][a-z]{2,}(?:\d*[A-Z][a-z]+)*\d*")
_ADDRESS = re.compile(r"(?:[^<>@]{0,100}<)?([\w.%+'=-]{1,100}@[\w-]+(?:\.[\w-]+)+)>?")
_MOMENT = re.compile(r"\d{4}[-/]\d\d[-/]\d\d(?:T[\d:.,]+(?:Z|[-+][\d:]+)?)?|\d\d?:\d\d[\d:.]*")
# Versions, small or round numbers, and names such as sha256.
_COMMON = re.compile(
    r"v?\d{1,3}(?:\.\d+)+|-?\d{1,5}|\d{1,3}0{3,}|(?i:sha|utf|base|aes|rsa|iso|int|float)-?\d[-\d]*"
)


def parsed(value: Any) -> Any:
    """Open up a string that holds a JSON object or array, or Python's spelling of one."""
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            if value.startswith(("{'", "[{'")) and len(value) <= _LONGEST_REPR:
                with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                    return json.loads(json.dumps(ast.literal_eval(value)))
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


def is_moment(value: str) -> bool:
    return bool(_MOMENT.fullmatch(value))


def looks_like_id(value: str) -> bool:
    """Whether a value can only be copied. A name, a date or a time can be put in other words."""
    if len(value.split()) != 1 or is_moment(value):
        return False
    case_changes = len(re.findall(r"[a-z][A-Z]", value))
    return bool(re.search(r"[\d@]", value)) or 12 <= len(value) <= case_changes * 4


def is_distinctive(value: str) -> bool:
    """Whether a value is a link or an id that is too particular to turn up twice by chance."""
    if len(value) < 5 or " " in value or _COMMON.fullmatch(value) or _MEASURE.fullmatch(value):
        return False
    is_rare = len(value) >= 8 or "@" in value[1:] or sum(map(str.isdigit, value)) >= 3
    return "://" in value or (is_rare and looks_like_id(value.removeprefix("@")))


def is_plain_word(value: str) -> bool:
    """Whether a value reads as a name, such as "receipts" or "Team Calendar"."""
    return value.replace(" ", "").isalpha() and (value.islower() or value.istitle())


def looks_random(value: str) -> bool:
    """Whether a machine made a value. `report_2024`, `sha256` and `gpt-4o` are names."""
    if not _ONE_TOKEN.fullmatch(value):
        return False
    return bool(UUID.search(value)) or any(map(_is_random_run, _RUN.findall(value)))


def _is_random_run(run: str) -> bool:
    if run.isdigit() or any(p.fullmatch(run) for p in (_COMPACT_MOMENT, _MEASURE, _CAMEL_CASE)):
        return False
    if run.isalpha():
        return looks_like_id(run)
    changes = len(re.findall(r"\d(?=\D)|\D(?=\d)", run))
    return changes >= 3 or (run.isupper() and sum(map(str.isdigit, run)) >= 6)


def addresses_in(value: str) -> list[str]:
    """The mail addresses of a value that is nothing else, as in `Jo <jo@x.test>, al@x.test`."""
    if "@" not in value or len(value) > LONGEST_VALUE:
        return []
    parts = [_ADDRESS.fullmatch(part.strip()) for part in re.split("[,;]", value) if part.strip()]
    return [part[1] for part in parts if part] if all(parts) else []


def uuid_spellings(value: str) -> list[str]:
    """The value, and if it is a UUID its other spelling: links drop the dashes."""
    if not (found := UUID.fullmatch(value)):
        return [value]
    return [value, ("" if "-" in value else "-").join(found.groups())]


class SearchableText:
    """The scalars of some content, searchable by whole token."""

    def __init__(self, content: Any) -> None:
        found = (text_of(value) for _, value in leaves(content) if value is not None)
        self._text = "\n".join(readings("\n".join(found)))

    def holds(self, value: str, *, any_case: bool = False) -> bool:
        value = readings(value)[0]
        text, value = (lowered(self._text), lowered(value)) if any_case else (self._text, value)
        return any(
            stands_alone(text, start, start + len(spelling))
            for spelling in uuid_spellings(value)
            for start in places(spelling, text)
        )
