"""Turning the sources of a build into one catalog."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from io import IOBase
from pathlib import Path
from typing import Any

from tooldeps.catalog import Catalog
from tooldeps.errors import TooldepsError
from tooldeps.sources.joining import assemble
from tooldeps.sources.mcp_lists import SavedLists
from tooldeps.sources.reading import Claim, FetchDisplay, FetchOptions, InMemory, Reading
from tooldeps.sources.table import SCHEMES, scheme_reader
from tooldeps.support.limits import MAX_NESTING, TOO_DEEP

Source = str | Path | InMemory | Reading  # a reading is a source that has been read already
# What a caller may give: one source, document, tool or function, or any mixture of them.
Sources = str | os.PathLike[str] | Mapping[str, Any] | Callable[..., Any] | Iterable[Any]


def listed_sources(given: Sources) -> list[Source]:
    """The named sources, and then all that is held in memory as one source."""
    named: list[Source] = []
    held = []
    for each in _flattened(given):
        if isinstance(each, str | os.PathLike):
            named.append(each if isinstance(each, str) else Path(each))
        else:
            held.append(each)
    return [*named, InMemory(held)] if held else named


def _flattened(given: Any, depth: int = 0) -> Iterator[Any]:
    is_whole = isinstance(given, Mapping | str | bytes | IOBase) or hasattr(given, "model_dump")
    if is_whole or not isinstance(given, Iterable):
        yield given
    elif depth > MAX_NESTING:
        raise TooldepsError(f"The list of sources is {TOO_DEEP}, or holds itself.")
    else:
        for each in given:
            yield from _flattened(each, depth + 1)


def load_catalog(
    sources: Iterable[Source],
    *,
    refresh: bool = False,
    versions: Mapping[str, str] | None = None,
    display: FetchDisplay | None = None,
    claims: Claim = lambda _: False,
    mcp_lists: SavedLists | None = None,
) -> Catalog:
    """A broken tool is set aside; a source that cannot be read raises `TooldepsError`."""
    options = FetchOptions(refresh, versions or {}, display, mcp_lists)
    readings = read_sources(sources, options, claims)
    if readings and all(reading.attachments for reading in readings):
        raise TooldepsError(
            f"{readings[0].origin}: it says how tools are used, and holds none. "
            "Name the catalogs that it is about as sources too."
        )
    return assemble(readings)


def read_sources(sources: Iterable[Source], options: FetchOptions, claims: Claim) -> list[Reading]:
    from tooldeps.sources.saved.folders import read_path

    readings: list[Reading] = []
    specs: dict[str, list[str]] = {}
    for source in dict.fromkeys(sources):
        scheme, colon, spec = str(source).partition(":")
        if isinstance(source, Reading):
            readings.append(source)
        elif isinstance(source, InMemory):
            from tooldeps.sources.memory import read_memory

            readings += read_memory(source, claims)
        elif isinstance(source, str) and colon and scheme in SCHEMES:  # a `Path` is always a path
            specs.setdefault(scheme, []).append(spec)
        else:
            readings += read_path(source, claims, options.mcp_lists)
    for scheme, wanted in specs.items():
        readings += scheme_reader(scheme)(wanted, options)
    return readings


def parse_catalog(document: Any, name: str = "tools") -> Catalog:
    """Read a parsed JSON value. `name` is its toolkit's, unless the content gives one."""
    from tooldeps.sources.saved.detect import read_values

    return assemble(read_values([document], name, name))
