"""What a tool does, and to what."""
