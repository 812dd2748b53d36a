"""Reading text however it was saved, and writing files so that nothing is lost."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from tooldeps.errors import TooldepsError
from tooldeps.support.parse import json_values

MAX_FILE_BYTES = 512 * 1024 * 1024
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
    try:
        return data.decode(str(found["encoding"]))
    except (LookupError, UnicodeDecodeError):
        raise TooldepsError(
            f"{name}: not text in UTF-8, UTF-16, UTF-32 or Windows-1252. Save it as UTF-8."
        ) from None


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    try:
        if path.stat().st_size > limit:
            raise TooldepsError(f"{path}: larger than the limit of {limit // 2**20} MiB")
        return decode_text(path.read_bytes(), str(path))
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
    """Write every file in full beside its target, and only then move them all into place."""
    staged: dict[Path, Path] = {}
    path = None
    try:
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            staged[path] = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
            # A lone surrogate in catalog text becomes its JSON escape instead of a crash.
            with staged[path].open(
                "w", encoding="utf-8", errors="backslashreplace", newline="\n"
            ) as stream:
                stream.writelines([content] if isinstance(content, str) else content)
                stream.flush()
                os.fsync(stream.fileno())
        for path, temporary in staged.items():
            temporary.replace(path)
    except OSError as error:
        raise TooldepsError(f"{path}: cannot write: {error.strerror}") from None
    finally:
        for temporary in staged.values():
            temporary.unlink(missing_ok=True)


def bundled_path(relative: str) -> Path:
    """Locate data that a wheel holds under `tooldeps/data` and a checkout at its top level."""
    package = Path(__file__).parents[1]
    installed = package / "data" / relative
    return installed if installed.exists() else package.parent.parent / relative
