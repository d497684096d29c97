"""Scores and replays on disk. docs/storage.md has the formats."""
