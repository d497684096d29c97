"""The terminal client. UI.md describes it, and the order in which to read it."""
