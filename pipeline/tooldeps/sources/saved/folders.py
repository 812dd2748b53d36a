"""Reading saved catalogs: a file, a folder of them, or standard input."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tooldeps.errors import TooldepsError, did_you_mean
from tooldeps.sources.mcp.client_config import is_toml, server_entries
from tooldeps.sources.mcp_lists import SavedLists
from tooldeps.sources.reading import Claim, FileFormat, NotACatalogError, Reading, Texts
from tooldeps.sources.saved.detect import is_doubtful, is_lone_tool, read_values
from tooldeps.sources.table import SCHEMES, SOURCES_HELP, file_formats, format_of
from tooldeps.storage.files import MAX_FILE_BYTES, decode_text, read_text
from tooldeps.storage.parse import (
    first_line,
    looks_like_json,
    parse_documents,
    parse_toml,
    without_fence,
)

_CATALOG_SUFFIXES = frozenset({".json", ".jsonc", ".jsonl", ".ndjson", ".yaml", ".yml"})
_SKIPPED_FOLDERS = frozenset({"node_modules", "__pycache__", "__MACOSX"})
_SNIFFED_BYTES = 4096
_NAMED_IN_WARNING = 3


def read_path(source: str | Path, claims: Claim, lists: SavedLists | None = None) -> list[Reading]:
    """Read a file, a folder, or `-` for standard input."""
    if source == "-":
        return _read_stdin(claims)
    path = Path(os.path.expanduser(source))  # noqa: PTH111 (pathlib raises on an unknown user)
    try:
        is_folder, exists = path.is_dir(), path.exists()
    except OSError as error:
        raise TooldepsError(f"{source}: cannot read: {error.strerror}") from None
    if not source or not exists:
        raise _not_found(str(source))
    return _read_folder(path, claims) if is_folder else _read_file(path, claims, lists)


def _not_found(source: str) -> TooldepsError:
    scheme, colon, _ = source.partition(":")
    if scheme in ("http", "https"):
        return TooldepsError(
            "a source is never downloaded from a URL. Save the catalog to a file, "
            "or write mcp:URL for an MCP server"
        )
    hint = (did_you_mean(scheme, SCHEMES) or f" A source is {SOURCES_HELP}.") if colon else ""
    if not hint and os.access(Path(source).parent, os.R_OK) and Path(source).parent.is_dir():
        hint = did_you_mean(Path(source).name, (p.name for p in Path(source).parent.iterdir()))
    return TooldepsError(f"{source}: no such file or folder.{hint}")


def _read_file(path: Path, claims: Claim, lists: SavedLists | None) -> list[Reading]:
    text = read_text(path)
    in_toml = is_toml(text, path.name)
    values = [parse_toml(text, str(path))] if in_toml else _documents(text, str(path))
    if in_toml or (values and server_entries(values[0]) is not None):
        from tooldeps.sources.mcp.configured import servers_in
        from tooldeps.sources.mcp.listing import read_servers

        servers = servers_in(values[0], path, names_only=bool(lists and lists.replays))
        return read_servers(servers.values(), lists)
    return _read_saved(values, path, claims, first_line(text))


def _read_stdin(claims: Claim) -> list[Reading]:
    data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise TooldepsError(f"stdin: larger than the limit of {MAX_FILE_BYTES // 2**20} MiB")
    text = decode_text(data, "stdin")
    values = _documents(text, "stdin")
    return read_values(values, "stdin", "stdin", line=first_line(text), claims=claims)


def _read_folder(folder: Path, claims: Claim) -> list[Reading]:
    """Read every catalog below a folder. A server config found there is never started."""
    readings: list[Reading] = []
    lone_tools: dict[Path, list[Any]] = {}
    spread: dict[FileFormat | None, dict[str, str]] = {}
    skipped: list[Path] = []
    first_cause = ""
    for path in _files_below(folder):
        match _parse_if_data(path):
            case []:
                pass
            case [Texts() as texts]:
                spread.setdefault(format_of(texts), {}).update(texts.by_origin)
            case [value] if is_lone_tool(value):
                lone_tools.setdefault(path.parent, []).append(value)
            case [value] if is_doubtful(value):
                skipped.append(path)
            case values:
                try:
                    readings += _read_saved(values, path, claims)
                except NotACatalogError as error:
                    skipped.append(path)
                    first_cause = first_cause or f"\n{error}"
    for parent, records in lone_tools.items():
        readings += read_values(records, parent.resolve().name or "tools", str(parent))
    for by_origin in spread.values():
        first, *others = map(Path, by_origin)
        try:
            readings += _read_saved([Texts(by_origin)], folder if others else first, claims)
        except NotACatalogError:
            skipped += [first, *others]
        except TooldepsError as error:
            if not readings:
                raise
            # Beside other catalogs, such files are often a project's source code.
            readings.append(Reading(str(folder), warnings=[f"skipped {error}"]))
    if not readings:
        detail = f"; {_skipped_text(skipped, folder)}" if skipped else ""
        raise TooldepsError(f"{folder}: no tool catalog in this folder{detail}{first_cause}")
    referred = {path for reading in readings for path in reading.referred_files}
    readings = [r for r in readings if r.tools or Path(r.origin).resolve() not in referred]
    if skipped := [path for path in skipped if path.resolve() not in referred]:
        readings.append(Reading(str(folder)))
        readings[-1].warn(_skipped_text(skipped, folder))
    return readings


def _documents(text: str, origin: str) -> list[Any]:
    texts = Texts({origin: without_fence(text)})
    return [texts] if format_of(texts) else parse_documents(text, origin)


def _read_saved(values: list[Any], path: Path, claims: Claim, line: int = 1) -> list[Reading]:
    readings = read_values(
        values, _toolkit_name(path), str(path), path=path, line=line, claims=claims
    )
    for reading in readings:
        reading.qualifiers += (path.resolve().parent.name,)
    return readings


def _toolkit_name(path: Path) -> str:
    """The file's name, less its extension and a second one such as in `tools.json.txt`."""
    if path.is_dir():
        return path.resolve().name or "tools"
    stem = Path(path.stem)
    return stem.stem if stem.suffix.lower() in _CATALOG_SUFFIXES else path.stem


def _files_below(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise TooldepsError(f"{error.filename}: cannot read: {error.strerror}")

    for parent, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = sorted(f for f in folders if f[0] != "." and f not in _SKIPPED_FOLDERS)
        paths = (Path(parent, name) for name in sorted(files) if name[0] != ".")
        # A broken link is reported when it is read; a pipe or socket would block.
        yield from (path for path in paths if path.is_file() or not path.exists())


def _parse_if_data(path: Path) -> list[Any]:
    """Parse a file that is named or begins like data. A fault in such a file is an error."""
    if any(path.suffix.lower() in each.suffixes for each in file_formats()):
        texts = Texts({str(path): without_fence(read_text(path))})
        if format_of(texts):
            return [texts]
    if path.suffix.lower() in _CATALOG_SUFFIXES or _begins_like_catalog(path):
        return _documents(read_text(path), str(path))
    return []


def _begins_like_catalog(path: Path) -> bool:
    try:
        with path.open("rb") as stream:
            head = stream.read(_SNIFFED_BYTES)
    except OSError:
        return False
    # Dropping zero bytes and marks leaves the ASCII of any Unicode encoding.
    text = head.replace(b"\0", b"").decode("ascii", errors="ignore")
    if looks_like_json(text):
        return not text.lstrip().startswith("/")
    lines = (line for line in text.splitlines() if line.strip() and line[0] not in "#%")
    opening = next((line for line in lines if line.strip() != "---"), "")
    return opening.startswith(("openapi:", "swagger:", "tools:")) and path.suffix != ".md"


def _skipped_text(paths: list[Path], folder: Path) -> str:
    names = ", ".join(path.relative_to(folder).as_posix() for path in paths[:_NAMED_IN_WARNING])
    more = len(paths) - _NAMED_IN_WARNING
    return f"skipped what is not a tool catalog: {names}" + f" and {more} more" * (more > 0)
