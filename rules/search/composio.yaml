# The tags with which Composio puts a tool forward, or in the background.
version: 1
source: composio
promoted: [important]
demoted: [mcpIgnore]
