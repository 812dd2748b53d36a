"""Which catalog to build when none is named."""

from typing import NamedTuple

from tooldeps.clients.composio_api import KEY_VARIABLE, api_key
from tooldeps.sources.composio.snapshots import cached_toolkits
from tooldeps.sources.vendors import bundled_defaults


class DefaultSources(NamedTuple):
    sources: tuple[str, ...]
    reason: str  # one sentence: which catalog, and why


def default_sources() -> DefaultSources:
    """Composio if there is a key or a cached snapshot, or else a catalog that needs no key."""
    toolkits = bundled_defaults()["composio"]["toolkits"]
    wanted = toolkits if api_key() else cached_toolkits(toolkits)
    if not wanted:
        return DefaultSources(
            ("google:workspace",),
            f"Using the Google Workspace APIs, because {KEY_VARIABLE} is not set "
            "and no Composio snapshot is cached.",
        )
    why = f"{KEY_VARIABLE} is set" if api_key() else "a snapshot is cached"
    return DefaultSources(
        tuple(f"composio:{toolkit}" for toolkit in wanted),
        f"Using Composio ({', '.join(wanted)}), because {why}.",
    )
