"""An invoker runs one call."""
