"""Matchers yield evidence and decide nothing."""
