"""A disk cache of JSON values that never unpickles."""

import hashlib
import io
import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

import diskcache
from diskcache.core import MODE_PICKLE

from tooldeps.errors import TooldepsError
from tooldeps.storage.files import cache_folder

CACHE_VERSION = 1


def content_key(value: Any) -> str:
    """A key that depends on what a JSON value holds, not on the order of its keys."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


class _NoPickleDisk(diskcache.JSONDisk):  # type: ignore[misc]
    """JSONDisk alone still unpickles a row that is marked as a pickle (CVE-2025-69872)."""

    def get(self, key: Any, raw: bool) -> Any:
        if not raw:
            raise ValueError("it holds a pickled key")
        return super().get(key, raw)

    def fetch(self, mode: int, filename: str | None, value: Any, read: bool) -> Any:
        if mode == MODE_PICKLE:
            raise ValueError("it holds a pickled value")
        return super().fetch(mode, filename, value, read)


class JsonCache:
    """String keys and JSON values, in one named section of the cache folder.

    Past `max_bytes`, the longest unused entries go. Without it, none ever does.
    """

    def __init__(self, section: str, *, max_bytes: int | None = None) -> None:
        self.path = cache_folder() / f"{section}-v{CACHE_VERSION}"
        settings: dict[str, Any] = {"eviction_policy": "none"}
        if max_bytes:
            settings = {"eviction_policy": "least-recently-used", "size_limit": max_bytes}
        with self._explained():
            self._cache = diskcache.Cache(self.path, disk=_NoPickleDisk, **settings)

    def get(self, key: str) -> Any:
        """Return the stored value, or None."""
        with self._explained():
            return self._cache.get(key)

    def set(self, key: str, value: Any) -> None:
        with self._explained():
            self._cache.set(key, value)

    def get_bytes(self, key: str) -> bytes | None:
        with self._explained():
            found = self._cache.get(key, read=True)
            if not isinstance(found, io.BufferedReader):
                return None
            with found:
                return found.read()

    def set_bytes(self, key: str, content: bytes) -> None:
        """For large JSON that is encoded already. It is kept as a file of its own."""
        with self._explained():
            self._cache.set(key, io.BytesIO(content), read=True)

    def keys(self) -> list[str]:
        with self._explained():
            return sorted(self._cache)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cache.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, sqlite3.Error, zlib.error) as error:
            raise TooldepsError(
                f"{self.path}: cannot use this cache: {error}. "
                "Delete the folder, or set TOOLDEPS_CACHE to another."
            ) from None
