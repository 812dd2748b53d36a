"""Carrying out a plan. The journal is the only state."""
