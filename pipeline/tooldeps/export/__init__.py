"""A graph and its tools in the formats that other programs read."""
