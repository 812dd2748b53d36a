"""Rules that people wrote."""
