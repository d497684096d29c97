"""The link model against the real clock: what the proxy and exec have in common."""
