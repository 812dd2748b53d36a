"""`google:NAME[:VERSION]`: the discovery documents that google-api-python-client ships."""

import importlib.util
import re
from collections.abc import Sequence
from pathlib import Path

from tooldeps.errors import TooldepsError, did_you_mean, missing_extra
from tooldeps.sources.google.discovery import read_discovery
from tooldeps.sources.reading import FetchOptions, Reading
from tooldeps.sources.vendors import bundled_defaults
from tooldeps.storage.files import read_json


def documents_folder() -> Path:
    """Find the documents without importing the package, which is slow."""
    package = importlib.util.find_spec("googleapiclient")
    if package is None or package.origin is None:
        raise missing_extra("A google: source", "google")
    return Path(package.origin).parent / "discovery_cache" / "documents"


def read_apis(specs: Sequence[str], _: FetchOptions) -> list[Reading]:
    return [_read_api(spec) for spec in specs]


def _read_api(spec: str) -> Reading:
    """Read one API, or a group of them as one toolkit."""
    toolkit = spec.lower().partition(":")[0]
    reading = Reading(f"google:{spec}")
    for member in bundled_defaults()["google"]["groups"].get(spec.lower(), [spec]):
        read_discovery(read_json(_find_document(member)), toolkit, reading)
    return reading


def _find_document(spec: str) -> Path:
    name, _, version = spec.lower().partition(":")
    available: dict[str, dict[str, Path]] = {}
    for path in documents_folder().glob("*.*.json"):
        api, _, api_version = path.stem.lower().partition(".")
        available.setdefault(api, {})[api_version] = path
    if name not in available:
        hint = did_you_mean(name, [*available, *bundled_defaults()["google"]["groups"]])
        raise TooldepsError(f"google:{spec}: there is no such Google API.{hint}")
    versions = available[name]
    if version and version not in versions:
        choices = ", ".join(sorted(versions))
        raise TooldepsError(f"google:{spec}: there is no such version. Choose from: {choices}")
    return versions[version or max(sorted(versions), key=_maturity)]


def _maturity(version: str) -> tuple[bool, list[int]]:
    """Any stable version ranks above any preview, and then the newest is first."""
    stable = re.search(r"alpha|beta|\db\d|preview|sandbox|test", version) is None
    return stable, [int(number) for number in re.findall(r"\d+", version)]
