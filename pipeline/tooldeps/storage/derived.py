"""A cache of what tooldeps can work out again. No fault of it is ever an error.

It is plain files and not a `JsonCache`, which holds what cost money or a download: that one never
drops an entry, and opening its database takes longer than some commands do.
"""

import hashlib
import os
import sys
import tempfile
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

T = TypeVar("T")

DERIVED_VERSION = 1
MAX_SECTION_BYTES = 256 * 2**20
MAX_SECTION_ENTRIES = 4096
_PACKAGE = Path(__file__).parents[1]


def cache_folder() -> Path:
    """`$TOOLDEPS_CACHE`, or else the user's cache folder."""
    if chosen := os.environ.get("TOOLDEPS_CACHE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tooldeps"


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
    """Values of one type as JSON, in a folder of the cache. The longest unused make way."""

    def __init__(self, section: str, shape: type[T]) -> None:
        self._shape = shape
        self._section = f"{section}-v{DERIVED_VERSION}"

    def key(self, content: bytes) -> str:
        return hashlib.sha256(engine_version().encode() + content).hexdigest()

    def get(self, key: str) -> T | None:
        """None for an entry that is missing, damaged, or another key's."""
        try:
            path = cache_folder() / self._section / key
            stated, _, text = zlib.decompress(path.read_bytes()).partition(b"\n")
            value = msgspec.json.decode(text, type=self._shape)
        except (OSError, RuntimeError, ValueError, msgspec.MsgspecError, zlib.error):
            return None
        with suppress(OSError):
            os.utime(path)
        return value if stated == key.encode() else None

    def set(self, key: str, value: T) -> None:
        """No lock and no sync: a rename is atomic, and zlib's checksum shows a torn file.

        A value with a lone surrogate is not kept. NaN and infinity are written as null.
        """
        with suppress(OSError, RuntimeError, TypeError, ValueError):
            text = msgspec.json.encode(value)
            folder = cache_folder() / self._section
            folder.mkdir(parents=True, exist_ok=True)
            descriptor, staged = tempfile.mkstemp(dir=folder)
            try:
                with os.fdopen(descriptor, "wb") as file:
                    file.write(zlib.compress(key.encode() + b"\n" + text, 1))
                Path(staged).replace(folder / key)
            finally:
                Path(staged).unlink(missing_ok=True)

    def trim(self) -> None:
        """Bring the section within its limits."""
        with suppress(OSError, RuntimeError):
            entries = [(path.stat(), path) for path in (cache_folder() / self._section).iterdir()]
            entries.sort(key=lambda entry: entry[0].st_mtime_ns, reverse=True)
            size = 0
            for count, (status, path) in enumerate(entries, start=1):
                size += status.st_size
                if size > MAX_SECTION_BYTES or count > MAX_SECTION_ENTRIES:
                    with suppress(OSError):
                        path.unlink()
