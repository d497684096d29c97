"""What outlasts a server: scores and replays. docs/storage.md has the formats."""
