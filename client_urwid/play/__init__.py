"""Showing a game: live, watched or replayed."""
