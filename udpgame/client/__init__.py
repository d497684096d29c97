"""The client. `core.Client` does no I/O and reads no clock; `connection.connect` gives it a socket."""
