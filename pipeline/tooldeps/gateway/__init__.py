"""One MCP server in front of a project's sources, which passes every call through the guard."""
