"""What to call before a tool."""
