"""Keeping, of the records that a lookup found, those that meet the plan's conditions."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from tooldeps.errors import did_you_mean
from tooldeps.language.lexicon import ID_KEYS
from tooldeps.results.values import leaves, text_of
from tooldeps.runs.picking import Match

# APIs keep a record's own fields under these, beside its id.
_HOLDERS = ("fields", "attributes", "properties", "metadata", "data", "node")


@dataclass(frozen=True, slots=True)
class Column:
    """The values of one field, for each match. A path through a list gives several."""

    values: list[list[Any]]

    def meeting(self, wanted: Any) -> set[int]:
        """The places of the matches that have exactly this value."""
        spellings = {_spelled(wanted)}
        numbers: list[Any] = []
        with suppress(ValueError):
            numbers = [float(wanted)] if isinstance(wanted, str) else []
        return {
            place
            for place, values in enumerate(self.values)
            if any(
                _spelled(v) in spellings or (isinstance(v, float) and v in numbers) for v in values
            )
        }

    def nearest(self, wanted: Any) -> str:
        return did_you_mean(_spelled(wanted), {_spelled(v) for each in self.values for v in each})


def column_of(field: str, wanted: Any, matches: Sequence[Match]) -> Column | None:
    """Read a field at the same place for every match: in its own record, or else one around it.

    For `[*].owner.login`, `name` may be the owner's or the item's. What lies around the whole list
    counts only if the items have no such field, and if it is a record: the `status` of a reply's
    envelope would be met by every item.
    """
    columns: list[Column] = []
    within_item = min(map(_depth_in_item, matches), default=0)
    for outward in range(max((len(match.records) for match in matches), default=0)):
        if columns and outward >= within_item:
            break
        for path in (field, *(f"{holder}.{field}" for holder in _HOLDERS)):
            values = [list(_at(_record(match, outward), path)) for match in matches]
            if any(values):
                columns.append(Column(values))
                break
    return next((each for each in columns if each.meeting(wanted)), next(iter(columns), None))


def _record(match: Match, outward: int) -> dict[str, Any]:
    record = next(iter(match.records[outward:]), {})
    lists = sum(isinstance(key, int) for key in match.location)
    is_around = lists == 1 and outward >= _depth_in_item(match)
    return {} if is_around and not any(key.lower() in ID_KEYS for key in record) else record


def _depth_in_item(match: Match) -> int:
    return len(list(takewhile(lambda key: isinstance(key, str), reversed(match.location))))


def field_meant(field: str, matches: Sequence[Match]) -> str:
    names = dict.fromkeys(
        ".".join(key for key in at if isinstance(key, str))
        for match in matches[:1]
        for at, _ in leaves(match.records[:1])
    )
    nested = [name for name in names if name.endswith(f".{field}") or name.startswith(f"{field}.")]
    return f" Did you mean {nested[0]!r}?" if nested else did_you_mean(field, names)


def _at(value: Any, path: str) -> Iterator[Any]:
    if isinstance(value, list):
        for item in value:
            yield from _at(item, path)
    elif isinstance(value, dict):
        for key, inner in value.items():
            if path == key or path.startswith(f"{key}."):
                yield from _at(inner, path[len(key) + 1 :])
    elif not path:
        yield value


def _spelled(value: Any) -> str:
    return json.dumps(value) if value is None or isinstance(value, bool) else text_of(value)
