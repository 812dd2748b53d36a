"""A section of the cache for what tooldeps can work out again. No fault of it is an error."""

import hashlib
import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Generic, TypeVar

from tooldeps.errors import TooldepsError
from tooldeps.storage.cache import JsonCache
from tooldeps.storage.records import adapter_for

T = TypeVar("T")

MAX_SECTION_BYTES = 256 * 2**20
_PACKAGE = Path(__file__).parents[1]


@cache
def engine_version(package: Path = _PACKAGE) -> str:
    """A digest of Python's version and of every file of the package: code, words and weights."""
    digest = hashlib.sha256(sys.version.encode())
    for parent, folders, names in os.walk(package):
        folders[:] = sorted(name for name in folders if name != "__pycache__")
        for name in sorted(names):
            with open(os.path.join(parent, name), "rb") as file:  # noqa: PTH118, PTH123
                content = file.read()
            digest.update(f"{name} {len(content)} ".encode(errors="replace") + content)
    return digest.hexdigest()


class DerivedCache(Generic[T]):
    """Values of one type, under keys that change with every change to tooldeps itself."""

    def __init__(self, section: str, shape: type[T]) -> None:
        self._section = f"derived-{section}"
        self._shape = shape

    def key(self, content: bytes) -> str:
        return hashlib.sha256(engine_version().encode() + content).hexdigest()

    def get(self, key: str) -> T | None:
        """None for an entry that is missing or damaged."""
        with suppress(TooldepsError, RuntimeError, ValueError), self._opened() as cache:
            if text := cache.get_bytes(key):
                return adapter_for(self._shape).validate_json(text)
        return None

    def set(self, key: str, value: T) -> None:
        """A value with a lone surrogate is not kept. NaN and infinity are written as null."""
        with suppress(TooldepsError, RuntimeError, ValueError), self._opened() as cache:
            cache.set_bytes(key, adapter_for(self._shape).dump_json(value, warnings=False))

    def _opened(self) -> JsonCache:
        return JsonCache(self._section, max_bytes=MAX_SECTION_BYTES)
