"""Sorting things under keys, and keeping names apart."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TypeVar

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")


def grouped(pairs: Iterable[tuple[_Key, _Value]]) -> defaultdict[_Key, list[_Value]]:
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups


def claim_name(wanted: str, separator: str, taken: set[str]) -> str:
    """Take `wanted`, or else the first free one of `wanted-2`, `wanted-3` and so on."""
    name, count = wanted, 1
    while name in taken:
        count += 1
        name = f"{wanted}{separator}{count}"
    taken.add(name)
    return name
