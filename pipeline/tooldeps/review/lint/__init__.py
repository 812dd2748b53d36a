"""What is wrong with a catalog."""
