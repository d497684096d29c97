"""What crosses the wire, as docs/protocol.md specifies it. Nothing here does I/O or reads a clock."""
