"""Descriptions that name the tool to call first."""
