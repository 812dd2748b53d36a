"""Finding the tools for a request."""
