"""Reading conversations: the messages, logs and traces of each framework."""
