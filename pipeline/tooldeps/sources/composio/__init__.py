"""Composio toolkits."""
