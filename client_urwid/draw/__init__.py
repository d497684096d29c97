"""Drawing the application's content in character cells."""
