"""What each input asks for."""
