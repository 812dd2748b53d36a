"""The one check that a stored file is not from a later release."""

from typing import Any

from tooldeps.errors import TooldepsError


def require_version(
    document: Any, supported: int, name: str, *, key: str = "formatVersion", remedy: str = ""
) -> None:
    """Call this ahead of any other check: a later format's new keys are no faults.

    `name` is the file, with its line if need be. `remedy` is what to do short of upgrading.
    """
    version = document.get(key, supported) if isinstance(document, dict) else supported
    if type(version) is not int or version < 1:
        raise TooldepsError(f"{name}: {key} must be a whole number from 1, not {version!r:.40}")
    if version > supported:
        raise TooldepsError(
            f"{name}: format version {version} is newer than this tooldeps reads ({supported}). "
            f"Upgrade tooldeps{f', or {remedy}' if remedy else ''}."
        )
