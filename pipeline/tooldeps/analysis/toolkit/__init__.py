"""What a whole toolkit shows: its naming habits, its words and its services."""
