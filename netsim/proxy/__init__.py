"""A UDP proxy that passes real datagrams through the link model."""
