"""JSON lines, entity lines and the window; and what they share with the terminal client."""
