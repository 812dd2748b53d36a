"""What calls returned, in conversations, logs and replies."""
