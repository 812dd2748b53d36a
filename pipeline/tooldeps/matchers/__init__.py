"""Matchers yield evidence and decide nothing. `table.py` lists them; `seam.py` has their type."""
