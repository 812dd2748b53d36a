"""A project's settings, from `tooldeps.toml` or `[tool.tooldeps]`."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tooldeps.errors import TooldepsError
from tooldeps.storage.files import read_text
from tooldeps.storage.parse import parse_toml
from tooldeps.support.loose import as_dict

CONFIG_FILE = "tooldeps.toml"

_PYPROJECT = "pyproject.toml"
_MAX_BYTES = 4 * 2**20
# `composio:github` and the like. Two letters at least, so that `C:\x` stays a path.
_NOT_A_PATH = re.compile(r"-$|[a-z]{2,}:")


@dataclass(frozen=True, slots=True)
class Config:
    """Paths here are ready to open from the working directory."""

    sources: tuple[str, ...] = ()
    versions: Mapping[str, str] = field(default_factory=dict)
    rules: tuple[Path, ...] = ()
    out: Path = Path("output")
    model: str | None = None
    answers: Path | None = None
    mcp_lists: Path | None = None
    traces: tuple[Path, ...] = ()
    observed: tuple[Path, ...] = ()
    tools: Path | None = None
    golden: Path | None = None
    labels: tuple[Path, ...] = ()
    lint_ignore: tuple[str, ...] = ()
    lint_providers: tuple[str, ...] | None = None
    path: Path | None = None  # the file that was read


def load_config(path: Path | None = None) -> Config:
    """Read the given file, or `$TOOLDEPS_CONFIG`, or the project's nearest config, if any."""
    if path is None and (chosen := os.environ.get("TOOLDEPS_CONFIG")):
        path = Path(chosen)
    if path is not None:
        if (config := _read(path)) is None:
            raise TooldepsError(f"{path}: has no [tool.tooldeps] table")
        return config
    for folder in _project_folders():
        for candidate in (folder / CONFIG_FILE, folder / _PYPROJECT):
            if candidate.is_file() and (config := _read(candidate)):
                return config
    return Config()


def _project_folders() -> Iterator[Path]:
    """The working directory, then its parents up to the root of its git repository.

    A config can name commands to run, so one from outside the project is never picked up.
    """
    here = Path.cwd()
    marked = (os.path.lexists(folder / ".git") for folder in (here, *here.parents))
    levels = next((level for level, is_root in enumerate(marked) if is_root), 0)
    return (Path(*[".."] * level) for level in range(levels + 1))


def _read(path: Path) -> Config | None:
    text = read_text(path, _MAX_BYTES)
    if path.name == _PYPROJECT and "tooldeps" not in text:
        return None
    table = parse_toml(text, str(path))
    nested = as_dict(table.get("tool")).get("tooldeps")
    if path.name == _PYPROJECT or (nested is not None and len(table) == 1):
        return None if nested is None else _config(nested, path)
    return _config(table, path)


def _config(table: Any, file: Path) -> Config:
    from tooldeps.config.keys import checked_keys  # pydantic is slow to import

    def beside(text: str) -> Path:
        return file.parent / os.path.expanduser(text)  # noqa: PTH111 (Path's can raise)

    given = checked_keys(table, str(file))
    return Config(
        sources=tuple(s if _NOT_A_PATH.match(s) else str(beside(s)) for s in given.sources),
        versions=given.versions,
        rules=tuple(map(beside, given.rules)),
        out=beside(given.out),
        model=given.model,
        answers=beside(given.answers) if given.answers else None,
        mcp_lists=beside(given.mcp_lists) if given.mcp_lists else None,
        traces=tuple(map(beside, given.traces)),
        observed=tuple(map(beside, given.observed)),
        tools=beside(given.tools) if given.tools else None,
        golden=beside(given.golden) if given.golden else None,
        labels=tuple(map(beside, given.labels)),
        lint_ignore=given.lint.ignore,
        lint_providers=given.lint.providers,
        path=file,
    )
