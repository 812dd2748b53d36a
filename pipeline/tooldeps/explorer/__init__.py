"""The explorer: a graph as one HTML page that needs no network."""
