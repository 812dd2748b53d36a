"""`tooldeps fetch`: cache Composio's schemas."""

from typing import Annotated

import typer

from tooldeps.cli.common import JsonOption, say, say_json, warn


def fetch_command(
    toolkits: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="TOOLKIT",
            help="A slug, or SLUG@VERSION. Default: the config's, or github and googlesuper.",
        ),
    ] = None,
    refresh: Annotated[bool, typer.Option("--refresh", help="Fetch even what is cached.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Cache the schemas of Composio toolkits. Needs COMPOSIO_API_KEY."""
    from tooldeps.cli.progress import fetch_bars
    from tooldeps.config import load_config
    from tooldeps.sources.composio.snapshots import load_snapshots
    from tooldeps.sources.reading import FetchOptions
    from tooldeps.sources.vendors import bundled_defaults

    config = load_config()
    configured = [source for source in config.sources if source.startswith("composio:")]
    wanted = toolkits or configured or bundled_defaults()["composio"]["toolkits"]
    rows = []
    for snapshot in load_snapshots(wanted, FetchOptions(refresh, config.versions, fetch_bars)):
        reading = snapshot.read()
        for entry in reading.set_aside:
            warn(f"{entry.source}: set aside {entry.name}: {entry.reason}")
        for warning in reading.warnings:
            warn(warning)
        count, version = len(reading.tools), ", ".join(snapshot.versions)
        rows.append(
            {
                "toolkit": snapshot.toolkit,
                "tools": count,
                "version": version,
                "fromCache": snapshot.from_cache,
            }
        )
        if not as_json:
            how = "already cached; --refresh fetches again" if snapshot.from_cache else "fetched"
            say(f"{snapshot.toolkit}: {count:,} tools, version {version or 'unstated'} ({how})")
    if as_json:
        say_json({"toolkits": rows})
