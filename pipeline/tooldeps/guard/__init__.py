"""Stopping a call whose values came from nowhere."""
