"""The client application, which every interactive display shares. It draws nothing. UI.md describes it."""
