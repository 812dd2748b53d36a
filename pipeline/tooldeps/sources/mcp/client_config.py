"""Telling an MCP client's config from a catalog, without loading what connects to it."""

from typing import Any

from tooldeps.support.loose import as_dict


def server_entries(document: Any) -> dict[str, Any] | None:
    """The servers of an MCP client's config file, or None if the document is no such file."""
    fields = as_dict(document)
    if isinstance(fields.get("mcpServers"), dict):
        return as_dict(fields["mcpServers"])
    # VS Code writes `servers`, which other formats use too.
    if fields.keys() <= {"servers", "inputs", "$schema"} and as_dict(fields.get("servers")):
        return as_dict(fields["servers"])
    return None
