"""Exploring a running service with reads alone, to learn what its catalog does not say."""
