"""The terminal display, and the telnet server that serves it. UI.md describes it."""
