"""One line that guards an agent, for each framework. Each module needs its own extra."""
