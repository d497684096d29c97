"""JSON lines, entity lines and the window."""
