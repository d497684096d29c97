"""The server. `core.Server` and all that it uses do no I/O and read no clock."""
