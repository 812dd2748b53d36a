"""Patterns of names. Only `*` is special, since names hold dots, brackets and question marks."""

import fnmatch
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache


def matching(patterns: tuple[str, ...], names: Iterable[str]) -> Iterator[str]:
    """The names that fit any of the patterns."""
    return filter(_expression(patterns).match, names)


def wildcard_match(pattern: str, name: str) -> bool:
    return _expression((pattern,)).match(name) is not None


@lru_cache(1024)
def _expression(patterns: tuple[str, ...]) -> re.Pattern[str]:
    literal = (re.sub(r"[\[?]", r"[\g<0>]", pattern) for pattern in patterns)
    return re.compile("|".join(map(fnmatch.translate, literal)) or "(?!)")
