"""Reading text however it was saved, and writing files so that nothing is lost."""

import codecs
import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from tooldeps.errors import TooldepsError

MAX_FILE_BYTES = 512 * 1024 * 1024

# UTF-32 comes first: its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


def decode_text(data: bytes, name: str) -> str:
    """Decode UTF-8, UTF-16 or UTF-32, with or without a mark, or else Windows-1252."""
    encoding = next((encoding for mark, encoding in _MARKS if data.startswith(mark)), None)
    encoding = encoding or json.detect_encoding(data)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        if encoding == "utf-8" and b"\0" not in data:
            try:
                return data.decode("cp1252")
            except UnicodeDecodeError:
                pass
        line = data.count(b"\n", 0, error.start) + 1
        raise TooldepsError(f"{name}: line {line}: not text (invalid {encoding})") from None


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    try:
        if path.stat().st_size > limit:
            raise TooldepsError(f"{path}: larger than the limit of {limit // 2**20} MiB")
        return decode_text(path.read_bytes(), str(path))
    except OSError as error:
        raise TooldepsError(f"{path}: cannot read: {error.strerror}") from None


def parse_json(text: str, name: str, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise TooldepsError(f"{name}: line {line}: not valid JSON: {error.msg}") from None
    except RecursionError:
        raise TooldepsError(f"{name}: line {first_line}: JSON is nested too deeply") from None
    except ValueError as error:
        raise TooldepsError(f"{name}: line {first_line}: not valid JSON: {error}") from None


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
