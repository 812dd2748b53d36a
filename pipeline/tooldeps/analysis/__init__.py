"""What each tool needs and yields, read from its names, text and schemas."""
