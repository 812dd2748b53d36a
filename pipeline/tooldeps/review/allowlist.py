"""The file that names the tools which a team uses."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tooldeps.errors import TooldepsError
from tooldeps.storage.files import parse_json, read_text
from tooldeps.support.wildcards import matching

_MAX_BYTES = 64 * 2**20
_COMMENT = re.compile(r"(?:^|\s)#.*")
_SEPARATOR = re.compile(r"[,;\t]")
_HEADING = re.compile(r"---|[\w-]+:|tools?|names?|slugs?", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Allowlist:
    tools: frozenset[str]
    unknown: tuple[str, ...]  # entries that name no tool


def read_allowlist(path: Path, slugs: Collection[str]) -> Allowlist:
    """Read one name a line, or a JSON list of names or of tool schemas. `*` matches anything."""
    text = read_text(path, _MAX_BYTES)
    if text.lstrip().startswith(("[", "{")):
        entries = _json_entries(parse_json(text, str(path)), path)
    else:
        entries = [entry for line in text.splitlines() for entry in _line_entries(line, slugs)]
    if not entries:
        raise TooldepsError(f"{path}: names no tools. Write one tool's name on each line.")
    matches = {e: [e] if e in slugs else list(matching((e,), slugs)) for e in entries}
    return Allowlist(
        frozenset(slug for matched in matches.values() for slug in matched),
        tuple(entry for entry, matched in matches.items() if not matched),
    )


def _line_entries(line: str, slugs: Collection[str]) -> Iterator[str]:
    if line.strip() in slugs:
        yield line.strip()
        return
    for cell in _SEPARATOR.split(_COMMENT.sub("", line).strip().removeprefix("- ")):
        entry = cell.strip().strip("\"'")
        if entry in slugs or (entry and not _HEADING.fullmatch(entry)):
            yield entry


def _json_entries(document: Any, path: Path) -> list[str]:
    items = document.get("tools") if isinstance(document, dict) else document
    if not isinstance(items, list):
        raise TooldepsError(f'{path}: expected a JSON list of names, or {{"tools": [...]}}')
    names = [_name_of(item) for item in items]
    for number, name in enumerate(names, start=1):
        if not isinstance(name, str):
            raise TooldepsError(f"{path}: entry {number} is neither a name nor a tool with one")
    return names


def _name_of(item: Any) -> Any:
    if isinstance(item, dict) and isinstance(item.get("function"), dict):
        item = item["function"]
    return item.get("slug", item.get("name")) if isinstance(item, dict) else item
