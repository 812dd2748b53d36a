"""One build: read the sources, gather evidence, run inference and assemble the graph."""
