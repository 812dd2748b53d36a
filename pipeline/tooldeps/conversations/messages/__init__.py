"""The shapes in which packages and clients record a conversation, one module for each family."""
