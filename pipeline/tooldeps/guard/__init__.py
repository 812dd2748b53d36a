"""The guard: blocks calls whose ids neither the user nor a tool provided."""
