"""Judging a graph: against a golden set, and against labels."""
