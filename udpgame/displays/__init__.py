"""Displays that need no terminal: JSON lines, entity lines and a window."""
