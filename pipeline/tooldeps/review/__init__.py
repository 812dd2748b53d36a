"""What an update changes, and what is wrong with a catalog."""
