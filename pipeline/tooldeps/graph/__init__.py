"""The dependency graph: its values, how it is built, and how it is stored."""
