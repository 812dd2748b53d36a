"""Reading a list to its end, through any invoker."""
