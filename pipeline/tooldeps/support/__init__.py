"""Small helpers that know nothing of tools."""
