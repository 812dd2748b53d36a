"""Plans and runs. A plan is data, an invoker runs one call, and the journal is the only state."""
