"""Plumbing that knows nothing of tools: files, caches, secrets, concurrency."""
