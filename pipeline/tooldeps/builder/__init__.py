"""From a catalog to a graph: run the matchers, decide, assemble."""
