"""UDP sockets and their addresses, with failures in plain words."""

import socket
from typing import Any

Address = tuple[str, int]
_RECEIVE_BUFFER_BYTES = 4 << 20  # an overflow would add loss that the link text did not ask for


def format_address(address: Address) -> str:
    host, port = address[:2]
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def resolve(address: Address) -> tuple[socket.AddressFamily, Any]:
    try:
        found = socket.getaddrinfo(*address[:2], type=socket.SOCK_DGRAM)
    except (socket.gaierror, UnicodeError):
        raise OSError(f"cannot find the host {address[0]!r}; check its spelling") from None
    # UDP cannot try each address in turn, and more servers listen on 127.0.0.1 than on ::1.
    family, _, _, _, resolved = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    return family, resolved


def udp_socket(family: socket.AddressFamily) -> socket.socket:
    udp = socket.socket(family, socket.SOCK_DGRAM)
    udp.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _RECEIVE_BUFFER_BYTES)
    udp.setblocking(False)
    return udp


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
