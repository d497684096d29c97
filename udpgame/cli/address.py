"""A server's address as people type it: HOST PORT, HOST:PORT, [::1]:PORT, or HOST alone."""

import re

from udpgame.games import whole

USUAL_PORT = 8989
HOST_HELP = "the server's name or address, or HOST:PORT, or [IPv6]:PORT"
PORT_HELP = f"its UDP port (default: {USUAL_PORT})"

_BRACKETED = re.compile(r"\[(?P<host>[^\[\]]+)\](?::(?P<port>.*))?")
_WITH_PORT = re.compile(r"(?P<host>[^:\[\]]+):(?P<port>[^:]*)")


def split_address(text: str, port: int | None = None) -> tuple[str, int | None]:
    """The host, and the port if there is one. `port` is one that was given as a word of its own."""
    text = text.strip()
    if "://" in text:
        raise ValueError(f"{text!r} is a link for a browser; give the server's HOST:PORT")
    found = _BRACKETED.fullmatch(text) or _WITH_PORT.fullmatch(text)
    if found and found["port"] is not None:
        if port is not None:
            raise ValueError(f"{text!r} already has a port, so leave out {port}")
        try:
            return found["host"], whole(1, 65535)(found["port"])
        except ValueError as error:
            raise ValueError(f"the port in {text!r}: {error}") from None
    if port is None and (only_port := re.fullmatch(r":?([0-9]+)", text)):
        raise ValueError(f"give the host too, as in 127.0.0.1:{only_port[1]}")
    return found["host"] if found else text, port
