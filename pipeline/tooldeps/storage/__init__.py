"""Files, caches and locks, and the parsing and checking of what they hold."""
