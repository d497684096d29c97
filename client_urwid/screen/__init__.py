"""From widgets to bytes and from bytes to keys, for any terminal, near or far."""
