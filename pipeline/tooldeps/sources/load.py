"""Turning the sources of a build into one catalog."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tooldeps.catalog import Catalog
from tooldeps.errors import TooldepsError, did_you_mean
from tooldeps.sources.joining import assemble
from tooldeps.sources.reading import Reading
from tooldeps.sources.saved.detect import read_values
from tooldeps.sources.saved.folders import read_file, read_folder, read_stdin

_SCHEMES = ("composio", "google", "mcp", "python")


def load_catalog(
    sources: Sequence[str | Path],
    *,
    refresh: bool = False,
    versions: Mapping[str, str] | None = None,
) -> Catalog:
    """Read files, folders, `-`, and `composio:`, `google:`, `mcp:` and `python:` sources.

    `versions` pins Composio toolkits, and `refresh` fetches them even if they are cached.
    A broken tool is set aside; a source that cannot be read raises `TooldepsError`.
    """
    readings: list[Reading] = []
    toolkits: list[str] = []
    for source in dict.fromkeys(sources):
        scheme, spec = _split(source)
        if scheme == "composio":
            toolkits.append(spec)
        else:
            readings += _read(scheme, spec)
    if toolkits:
        from tooldeps.sources.composio.snapshots import load_snapshots

        snapshots = load_snapshots(toolkits, refresh=refresh, versions=versions or {})
        readings += (snapshot.read() for snapshot in snapshots)
    return _catalog(readings)


def parse_catalog(document: Any, name: str = "tools") -> Catalog:
    """Read a parsed JSON value. `name` is its toolkit's, unless the content gives one."""
    return _catalog(read_values([document], name, name))


def _catalog(readings: list[Reading]) -> Catalog:
    for reading in readings:
        if not (reading.tools or reading.set_aside or reading.warnings):
            reading.warn("it holds no tools")
    return assemble(readings)


def _split(source: str | Path) -> tuple[str, str]:
    """Return the scheme and the rest. A `Path` is always a path."""
    if isinstance(source, str):
        if source == "-":
            return "stdin", ""
        scheme, colon, spec = source.partition(":")
        if colon and scheme in _SCHEMES:
            return scheme, spec
    return "path", str(source)


def _read(scheme: str, spec: str) -> list[Reading]:
    if scheme == "python":
        from tooldeps.sources.python.find import python_tools

        catalog = python_tools(spec)
        found = list(catalog.tools), list(catalog.set_aside), list(catalog.warnings)
        return [Reading(f"python:{spec}", *found)]
    if scheme == "mcp":
        from tooldeps.sources.mcp.listing import read_servers, servers_from

        return read_servers(servers_from(f"mcp:{spec}").values())
    if scheme == "google":
        from tooldeps.sources.google.bundled import read_google

        return [read_google(spec)]
    return read_stdin() if scheme == "stdin" else _read_path(spec)


def _read_path(source: str) -> list[Reading]:
    path = Path(os.path.expanduser(source))  # noqa: PTH111 (pathlib raises on an unknown user)
    try:
        is_folder, exists = path.is_dir(), path.exists()
    except OSError as error:
        raise TooldepsError(f"{source}: cannot read: {error.strerror}") from None
    if not source or not exists:
        raise _not_found(source)
    return read_folder(path) if is_folder else read_file(path)


def _not_found(source: str) -> TooldepsError:
    scheme, colon, _ = source.partition(":")
    if scheme in ("http", "https"):
        return TooldepsError(
            "a source is never downloaded from a URL. Save the catalog to a file, "
            "or write mcp:URL for an MCP server"
        )
    hint = did_you_mean(scheme, _SCHEMES) if colon else ""
    if not hint and os.access(Path(source).parent, os.R_OK) and Path(source).parent.is_dir():
        hint = did_you_mean(Path(source).name, (p.name for p in Path(source).parent.iterdir()))
    return TooldepsError(f"{source}: no such file or folder.{hint}")
