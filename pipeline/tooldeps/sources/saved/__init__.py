"""Catalogs saved as files."""
