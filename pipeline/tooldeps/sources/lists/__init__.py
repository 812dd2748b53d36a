"""Lists of tool records, in the shapes of providers, MCP and Composio."""
