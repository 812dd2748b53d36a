"""Questions that an agent puts to a built graph."""
