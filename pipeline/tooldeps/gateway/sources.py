"""Sorting a gateway's sources into live servers and catalogs that are read once."""

from dataclasses import dataclass

from tooldeps.clients.mcp_connection import McpServer
from tooldeps.errors import TooldepsError
from tooldeps.evidence.documents import is_claimed
from tooldeps.evidence.observed.document import read_observed
from tooldeps.evidence.observed.saving import kept_in
from tooldeps.evidence.rules.rule_file import load_rules
from tooldeps.gateway.settings import Settings
from tooldeps.sources.load import read_sources
from tooldeps.sources.mcp.servers import names_servers, servers_from
from tooldeps.sources.reading import FetchOptions, Reading
from tooldeps.sources.table import SOURCES_HELP


@dataclass(frozen=True, slots=True)
class GatewaySources:
    servers: list[McpServer]
    other_sources: list[str]
    readings: list[Reading]


def read_gateway_sources(settings: Settings) -> GatewaySources:
    """Starts no server. Whatever is wrong with a file is an error here, ahead of any client."""
    sources = list(dict.fromkeys(settings.wiring.sources))
    if not sources:
        raise TooldepsError(
            f"Nothing to front. Name a SOURCE ({SOURCES_HELP}), or set `sources` in tooldeps.toml."
        )
    if "-" in sources:
        raise TooldepsError("A gateway cannot read a catalog from stdin. Save it to a file.")
    load_rules(settings.build.rules, bundled=False)
    for path in settings.build.observed:
        is_recorded = settings.record and settings.record.resolve() == path
        (kept_in if is_recorded else read_observed)(path)
    others = [source for source in sources if not names_servers(source)]
    servers: dict[str, McpServer] = {}
    for source in (source for source in sources if source not in others):
        for name, server in servers_from(source).items():
            if servers.setdefault(name, server) != server:
                raise TooldepsError(
                    f"Two MCP servers are called {name!r}. Name one: 'mcp:NAME=COMMAND'."
                )
    readings = read_sources(others, FetchOptions(False, settings.build.versions or {}), is_claimed)
    return GatewaySources(list(servers.values()), others, readings)
