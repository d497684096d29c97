"""From cells to bytes and from bytes to keys, for a local or a remote terminal."""
