"""Older TCP protocols. A gateway holds no rules: each of its peers is an ordinary client of the server."""
