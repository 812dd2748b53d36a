"""MCP servers, named directly or by a client's config."""
