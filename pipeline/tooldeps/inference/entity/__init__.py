"""Joining what one tool needs to what another yields, through the entity."""
