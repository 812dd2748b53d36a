"""Snapshots of Composio toolkits: fetched whole, checked, and only then cached."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from tooldeps.clients import composio_api
from tooldeps.errors import TooldepsError
from tooldeps.sources.lists.composio_records import stated_toolkit
from tooldeps.sources.lists.tool_lists import read_tools
from tooldeps.sources.reading import FetchOptions, FetchProgress, Reading
from tooldeps.storage.cache import JsonCache
from tooldeps.support.limits import MAX_PAGES
from tooldeps.support.loose import as_dict, as_text

if TYPE_CHECKING:
    import httpx

_SECTION = "composio"
_LATEST = "latest"
_BASE_VERSION = "00000000_00"
_PAGE_SIZE = 250
_NAME = re.compile(r"[a-z0-9_-]+")


class _Wanted(NamedTuple):
    toolkit: str
    version: str

    @property
    def key(self) -> str:
        return f"{self.toolkit}@{self.version}"


@dataclass(frozen=True, slots=True)
class Snapshot:
    """One toolkit's tools, as the API sent them."""

    toolkit: str
    records: list[Any]
    from_cache: bool

    @property
    def versions(self) -> list[str]:
        return sorted(_versions_of(self.records))

    def read(self) -> Reading:
        reading = Reading(f"composio:{self.toolkit}")
        read_tools(self.records, self.toolkit, reading)
        if self.versions == [_BASE_VERSION]:
            reading.warn(f"this is the base version {_BASE_VERSION}, which may lack newer tools")
        return reading


def _versions_of(records: list[Any]) -> set[str]:
    return {as_text(as_dict(record).get("version")) for record in records} - {""}


def read_toolkits(toolkits: Iterable[str], options: FetchOptions) -> list[Reading]:
    return [snapshot.read() for snapshot in load_snapshots(toolkits, options)]


def load_snapshots(toolkits: Iterable[str], options: FetchOptions) -> list[Snapshot]:
    """Take each `NAME` or `NAME@VERSION` from the cache, or else from the API."""
    pins = {name.lower(): version for name, version in options.versions.items()}
    names = (name for entry in toolkits for name in entry.split(","))
    wanted = list(dict.fromkeys(_parse(name, pins) for name in names))
    with JsonCache(_SECTION) as cache:
        found = {} if options.refresh else {each: _cached(each, cache) for each in wanted}
        if missing := [each for each in wanted if found.get(each) is None]:
            from tooldeps.support.concurrency import run_to_completion

            fetched = run_to_completion(_fetch_all(missing, cache, options))
            found |= zip(missing, fetched, strict=True)
    return [snapshot for each in wanted if (snapshot := found[each])]


def cached_toolkits(toolkits: Iterable[str]) -> list[str]:
    """Those of the toolkits whose snapshot is in the cache."""
    with JsonCache(_SECTION) as cache:
        keys = cache.keys()
    return [toolkit for toolkit in toolkits if _parse(toolkit, {}).key in keys]


def _parse(text: str, pins: Mapping[str, str]) -> _Wanted:
    toolkit, _, version = text.strip().lower().removeprefix("composio:").partition("@")
    variable = f"COMPOSIO_TOOLKIT_VERSION_{toolkit.upper()}"  # as Composio's SDKs read it
    if not (version := version or pins.get(toolkit, "")):
        version = os.environ.get(variable, "").strip().lower() or _LATEST
        if not _NAME.fullmatch(version):
            raise TooldepsError(f"{variable}: expected `latest`, or a version such as 20260403_00")
    if not (_NAME.fullmatch(toolkit) and _NAME.fullmatch(version)):
        raise TooldepsError(f"composio:{text}: expected a toolkit's slug, or SLUG@VERSION")
    return _Wanted(toolkit, version)


def _cached(wanted: _Wanted, cache: JsonCache) -> Snapshot | None:
    if records := cache.get(wanted.key):
        return Snapshot(wanted.toolkit, records, from_cache=True)
    # Pinning the version that is already at hand needs no request.
    records = cache.get(_Wanted(wanted.toolkit, _LATEST).key) or []
    latest = Snapshot(wanted.toolkit, records, from_cache=True)
    return latest if latest.versions == [wanted.version] else None


async def _fetch_all(
    missing: list[_Wanted], cache: JsonCache, options: FetchOptions
) -> list[Snapshot]:
    from tooldeps.support.concurrency import side_by_side

    try:
        client = composio_api.open_client()
    except TooldepsError as error:
        names = ", ".join(f"composio:{each.toolkit}" for each in missing)
        raise TooldepsError(f"{names}: cannot fetch: {error}") from None
    async with client:
        with options.display() if options.display else nullcontext(lambda *_: None) as progress:
            return await side_by_side(partial(_fetch, client, cache, progress), missing)


async def _fetch(
    client: "httpx.AsyncClient", cache: JsonCache, progress: FetchProgress, wanted: _Wanted
) -> Snapshot:
    try:
        snapshot = _checked(wanted, await _download(client, wanted, progress))
    except TooldepsError as error:
        kept = " (the cached snapshot is kept)" if _cached(wanted, cache) else ""
        raise TooldepsError(f"composio:{wanted.toolkit}: {error}{kept}") from None
    cache.set(wanted.key, snapshot.records)
    return snapshot


async def _download(
    client: "httpx.AsyncClient", wanted: _Wanted, progress: FetchProgress
) -> list[Any]:
    # Without a version the API may serve the old base version, and say nothing.
    pin = "" if wanted.version == _LATEST else f"[{wanted.toolkit}]"
    params = {
        "toolkit_slug": wanted.toolkit,
        f"toolkit_versions{pin}": wanted.version,
        "include_deprecated": "true",
        "limit": str(_PAGE_SIZE),
    }
    records: list[Any] = []
    cursors: set[str] = set()
    total: int | None = None
    progress(wanted.toolkit, 0, None)
    while True:
        page = await composio_api.request(client, "GET", "/tools", params=params)
        if not isinstance(page.get("items"), list):
            raise TooldepsError("the reply holds no list of tools")
        if type(stated := page.get("total_items")) is int:
            if total not in (None, stated):
                raise TooldepsError(
                    f"its pages announce {total} tools and then {stated}; try again"
                )
            total = stated
        earlier, later = _versions_of(records), _versions_of(page["items"])
        if earlier and later and earlier.isdisjoint(later):
            raise TooldepsError(
                f"its pages are of version {max(earlier)} and then {max(later)}; try again"
            )
        records += page["items"]
        progress(wanted.toolkit, len(records), total)
        if not (cursor := as_text(page.get("next_cursor"))):
            break
        if cursor in cursors or len(cursors) >= MAX_PAGES:
            raise TooldepsError("the API repeats a cursor, or its pages do not end")
        cursors.add(cursor)
        params["cursor"] = cursor
    records = _without_repeats(records)
    if total is not None and len(records) < total:
        raise TooldepsError(f"the API announced {total} tools and sent {len(records)}; try again")
    return records


def _without_repeats(records: list[Any]) -> list[Any]:
    slugs = (as_text(as_dict(record).get("slug")) for record in records)
    keys = [slug or position for position, slug in enumerate(slugs)]
    return list(dict(zip(keys, records, strict=True)).values())


def _checked(wanted: _Wanted, records: list[Any]) -> Snapshot:
    """Refuse a reply that is not what was asked for, so that it replaces no good snapshot."""
    own = [r for r in records if stated_toolkit(as_dict(r)) in ("", wanted.toolkit)]
    for record in own:
        if isinstance(record, dict) and not stated_toolkit(record):
            record["toolkit"] = {"slug": wanted.toolkit}
    snapshot = Snapshot(wanted.toolkit, own, from_cache=False)
    if not snapshot.read().tools:
        raise TooldepsError("the API has no tools for it; check the toolkit's slug and version")
    if wanted.version != _LATEST and set(snapshot.versions) - {wanted.version}:
        sent = ", ".join(snapshot.versions)
        raise TooldepsError(f"version {wanted.version} was asked for, and the API sent {sent}")
    return snapshot
