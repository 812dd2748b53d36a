"""Which MCP servers a source names."""

from typing import Any


def is_server_config(document: Any) -> bool:
    return isinstance(document, dict) and "mcpServers" in document
