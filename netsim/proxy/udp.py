"""UDP sockets and their addresses, with failures in plain words."""

import socket
from typing import Any

from netsim.realtime.sockets import udp_socket

Address = tuple[str, int]


def format_address(address: Address) -> str:
    host, port = address[:2]
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def check_server_address(address: Address) -> None:
    """The resolver would take the text "127.0.0.1:9000" for the host "1", and port 65,537 for port 1."""
    if not isinstance(address, tuple | list) or len(address) < 2:
        raise TypeError(f"the server's address is a pair, such as ('127.0.0.1', 9000), not {address!r}")
    if isinstance(port := address[1], int) and not 0 < port <= 65_535:
        raise ValueError(f"no server has port {port}; give the port that yours listens on")


def resolve(address: Address) -> tuple[socket.AddressFamily, Any]:
    try:
        found = socket.getaddrinfo(*address[:2], type=socket.SOCK_DGRAM)
    except (socket.gaierror, UnicodeError):
        raise OSError(f"cannot find the host {address[0]!r}; check its spelling") from None
    # UDP cannot try each address in turn, and more servers listen on 127.0.0.1 than on ::1.
    family, _, _, _, resolved = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    return family, resolved


def listen_at(address: Address) -> socket.socket:
    family, resolved = resolve(address)
    listener = udp_socket(family)
    try:
        listener.bind(resolved)
    except OSError as error:
        listener.close()
        problem = f"cannot listen on {format_address(address)}: {error.strerror}"
        raise OSError(f"{problem}; choose another port or address") from None
    return listener
