"""A project's settings, from `tooldeps.toml` or `[tool.tooldeps]`."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tooldeps.errors import TooldepsError, did_you_mean
from tooldeps.support.files import read_text
from tooldeps.support.versions import require_version

CONFIG_FILE = "tooldeps.toml"
CONFIG_VERSION = 1

_PYPROJECT = "pyproject.toml"
_MAX_BYTES = 4 * 2**20
_KEYS = (
    "answers",
    "format-version",
    "golden",
    "labels",
    "lint",
    "model",
    "out",
    "rules",
    "sources",
    "tools",
    "traces",
    "versions",
)
_LINT_KEYS = ("ignore", "providers")
# Likely guesses that are too far from the real key for a spelling suggestion.
_OTHER_WORDS = {
    "allowlist": "tools",
    "catalog": "sources",
    "catalogs": "sources",
    "llm": "model",
    "output-dir": "out",
    "output-folder": "out",
    "pins": "versions",
}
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
    traces: tuple[Path, ...] = ()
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
    if path.name != _PYPROJECT:
        document = _parse(text, path)
        nested = _tool_table(document, path) if set(document) == {"tool"} else None
        return _config(nested or _Table(document, path))
    table = _tool_table(_parse(text, path), path) if "tooldeps" in text else None
    return _config(table) if table else None


def _parse(text: str, path: Path) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text)
    except ValueError as error:
        raise TooldepsError(f"{path}: not valid TOML: {error}") from None
    except RecursionError:
        raise TooldepsError(f"{path}: TOML is nested too deeply") from None


@dataclass(frozen=True, slots=True)
class _Table:
    """A TOML table whose accessors check types, and name the file and key in their errors."""

    values: Mapping[str, Any]
    file: Path
    prefix: str = ""

    def allow_only(self, keys: tuple[str, ...]) -> None:
        faults = [
            f"unknown key {self.prefix + key!r}.{_suggestion(key, keys)}"
            for key in self.values
            if key not in keys
        ]
        if faults:
            raise TooldepsError(f"{self.file}: {' Also, '.join(faults)}")

    def wrong(self, key: str, expected: str) -> TooldepsError:
        return TooldepsError(
            f"{self.file}: {self.prefix + key!r} must be {expected}, not {self.values[key]!r}"
        )

    def table(self, key: str) -> "_Table":
        if not isinstance(value := self.values.get(key, {}), dict):
            raise self.wrong(key, "a table")
        return _Table(value, self.file, f"{self.prefix}{key}.")

    def text(self, key: str) -> str:
        if key in self.values and not _is_text(self.values[key]):
            raise self.wrong(key, "a quoted, non-empty string")
        return str(self.values.get(key, ""))

    def texts(self, key: str) -> tuple[str, ...]:
        value = self.values.get(key, [])
        items = value if isinstance(value, list) else [value]
        if not all(map(_is_text, items)):
            raise self.wrong(key, "a string or a list of strings")
        return tuple(items)

    def path(self, key: str) -> Path | None:
        return self.beside(text) if (text := self.text(key)) else None

    def beside(self, text: str) -> Path:
        return self.file.parent / os.path.expanduser(text)  # noqa: PTH111 (Path's can raise)


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and bool(value.strip()) and "\0" not in value


def _suggestion(key: str, keys: tuple[str, ...]) -> str:
    meant = _OTHER_WORDS.get(key.lower().replace("_", "-"), key)
    return did_you_mean(meant, keys) or f" The keys here are {', '.join(keys)}."


def _tool_table(document: Mapping[str, Any], path: Path) -> _Table | None:
    tools = _Table(document, path).table("tool")
    return tools.table("tooldeps") if "tooldeps" in tools.values else None


def _config(table: _Table) -> Config:
    require_version(table.values, CONFIG_VERSION, str(table.file), key="format-version")
    table.allow_only(_KEYS)
    versions, lint = table.table("versions"), table.table("lint")
    lint.allow_only(_LINT_KEYS)
    return Config(
        sources=tuple(
            source if _NOT_A_PATH.match(source) else str(table.beside(source))
            for source in table.texts("sources")
        ),
        versions={toolkit: _pinned(versions, toolkit) for toolkit in versions.values},
        rules=tuple(map(table.beside, table.texts("rules"))),
        out=table.path("out") or table.beside("output"),
        model=table.text("model") or None,
        answers=table.path("answers"),
        traces=tuple(map(table.beside, table.texts("traces"))),
        tools=table.path("tools"),
        golden=table.path("golden"),
        labels=tuple(map(table.beside, table.texts("labels"))),
        lint_ignore=lint.texts("ignore"),
        lint_providers=lint.texts("providers") if "providers" in lint.values else None,
        path=table.file,
    )


def _pinned(versions: _Table, toolkit: str) -> str:
    if toolkit in _KEYS:
        raise TooldepsError(
            f"{versions.file}: {toolkit!r} stands under [versions]. Move it above that heading."
        )
    return versions.text(toolkit)
