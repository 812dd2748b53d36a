"""The graph as an MCP server."""
