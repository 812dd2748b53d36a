"""Reading text however it was saved, and writing files so that nothing is lost."""

import glob
import os
import re
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from tooldeps.errors import TooldepsError
from tooldeps.storage.lock import locked
from tooldeps.storage.parse import json_values

MAX_FILE_BYTES = 512 * 1024 * 1024
_LOCK_FILE = ".tooldeps.lock"
_LOCK_WAIT_SECONDS = 120
# Windows-1252 decodes nearly any bytes. No language that it is for has such a run of accents.
_ANOTHER_SCRIPT = re.compile(r"(?=.{0,3}[\xc0-\xff])[^\x00-\x7f]{4}")
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "cp1252"),
    *("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
)


def decode_text(data: bytes, name: str) -> str:
    """By chardet: charset-normalizer takes some short UTF-8 files for Windows-1252."""
    import chardet

    found = chardet.detect(
        data, max_bytes=MAX_FILE_BYTES, include_encodings=_ENCODINGS, no_match_encoding=None
    )
    with suppress(LookupError, UnicodeDecodeError):
        text = data.decode(encoding := str(found["encoding"]))
        if "1252" not in encoding or not _ANOTHER_SCRIPT.search(text):
            return text
    raise TooldepsError(
        f"{name}: its encoding is not UTF-8, UTF-16, UTF-32 or Windows-1252. Save it as UTF-8."
    )


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    return decode_text(read_bytes(path, limit), str(path))


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        if path.stat().st_size > limit:
            raise TooldepsError(f"{path}: larger than the limit of {limit // 2**20} MiB")
        return path.read_bytes()
    except OSError as error:
        raise TooldepsError(f"{path}: cannot read: {error.strerror}") from None


def parse_json(text: str, name: str, first_line: int = 1) -> Any:
    values = json_values(text, name, first_line)
    if len(values) != 1:
        cause = "more follows the first value" if values else "it is empty"
        raise TooldepsError(f"{name}: line {first_line}: not valid JSON: {cause}")
    return values[0]


def read_json(path: Path) -> Any:
    return parse_json(read_text(path), str(path))


def read_json_lines(path: Path) -> list[tuple[int, Any]]:
    """Return each non-blank line's number and value."""
    lines = enumerate(read_text(path).split("\n"), start=1)
    return [(number, parse_json(line, str(path), number)) for number, line in lines if line.strip()]


def write_atomically(files: Mapping[Path, str | Iterable[str]]) -> None:
    """Write every file in full beside its target, and only then move them all into place.

    Writers into one folder take turns, so its files never come from two of them.
    """
    staged: dict[Path, Path] = {}
    path = None
    with ExitStack() as stack:
        try:
            for path in files:
                path.parent.mkdir(parents=True, exist_ok=True)
            # Everyone locks in one order, so no two wait for each other.
            for path in sorted({each.parent.resolve() for each in files}):
                stack.enter_context(locked(path / _LOCK_FILE, _LOCK_WAIT_SECONDS))
                _remove_leftovers(each for each in files if each.parent.samefile(path))
            for path, content in files.items():
                staged[path] = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
                stack.callback(_remove, staged[path])
                _write(staged[path], content)
            for path, temporary in staged.items():
                temporary.replace(path)
        except TimeoutError:
            raise TooldepsError(f"{path}: cannot write: another process keeps it locked") from None
        except OSError as error:
            raise TooldepsError(f"{path}: cannot write: {error.strerror}") from None


def _write(path: Path, content: str | Iterable[str]) -> None:
    # A lone surrogate in catalog text becomes its JSON escape instead of a crash.
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as stream:
        stream.writelines([content] if isinstance(content, str) else content)
        stream.flush()
        os.fsync(stream.fileno())


def _remove(path: Path) -> None:
    with suppress(OSError):  # a read-only disk refuses even for a file that is not there
        path.unlink()


def _remove_leftovers(targets: Iterable[Path]) -> None:
    """Under the folder's lock, a staged file is one that a killed writer left."""
    for target in targets:
        for each in target.parent.glob(f".{glob.escape(target.name)}.{'[0-9a-f]' * 8}.tmp"):
            _remove(each)


def cache_folder() -> Path:
    """`$TOOLDEPS_CACHE`, or else the user's cache folder."""
    if chosen := os.environ.get("TOOLDEPS_CACHE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tooldeps"


def private_folder() -> Path:
    """Only HOME decides it, since clients start their servers with few other variables."""
    return Path.home() / ".tooldeps"


def bundled_path(relative: str) -> Path:
    """Locate data that a wheel holds under `tooldeps/data` and a checkout at its top level."""
    package = Path(__file__).parents[1]
    installed = package / "data" / relative
    return installed if installed.exists() else package.parent.parent / relative
