"""The client. `core.Client` does no I/O and reads no clock; `connect.connect` gives it a socket."""
