"""The dependency graph: its values, and how it is stored. No inference lives here."""
