"""Sources yield tools: saved catalogs of every shape, Composio, Google, MCP servers, Python."""

from tooldeps.sources.defaults import default_sources
from tooldeps.sources.load import load_catalog, parse_catalog

__all__ = ["default_sources", "load_catalog", "parse_catalog"]
