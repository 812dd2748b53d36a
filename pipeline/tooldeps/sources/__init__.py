"""Sources yield tools. `table.py` lists them, and `load.py` joins what they read."""

from tooldeps.sources.load import load_catalog, parse_catalog

__all__ = ["load_catalog", "parse_catalog"]
