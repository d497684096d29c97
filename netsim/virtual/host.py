"""A simulated machine: its name, its addresses and its UDP ports."""

import errno
import os
from collections.abc import Callable

Address = tuple[str, int]
Receiver = Callable[[bytes, Address], bool]
"""Takes a datagram and its source, and returns False if it has no room."""

ANY_IPV4, ANY_IPV6, ANY = "0.0.0.0", "::", "*"
"""What a socket can be bound to besides one address. ANY is a dual-stack socket's `::`."""
_EPHEMERAL_PORTS = range(49_152, 65_536)


class Host:
    def __init__(self, name: str, ip: str) -> None:
        self.name, self.ip = name, ip
        self._ports: dict[int, dict[str, Receiver]] = {}
        self._ephemeral_ports_tried = 0

    def bind(self, ip: str, port: int, receiver: Receiver) -> int:
        """Returns the port, which is a free one if `port` is 0."""
        if ip not in (ANY_IPV4, ANY_IPV6, ANY, self.ip) and not is_loopback(ip):
            raise OSError(
                errno.EADDRNOTAVAIL, f"the simulated host {self.name!r} has the address {self.ip}, not {ip}"
            )
        bound = self._ports.setdefault(port := port or self._free_port(), {})
        if any(ip in _patterns(other) or other in _patterns(ip) for other in bound):
            raise os_error(errno.EADDRINUSE)
        bound[ip] = receiver
        return port

    def unbind(self, ip: str, port: int) -> None:
        del self._ports[port][ip]
        if not self._ports[port]:
            del self._ports[port]

    def receiver(self, ip: str, port: int) -> Receiver | None:
        if bound := self._ports.get(port):
            for pattern in _patterns(ip):
                if pattern in bound:
                    return bound[pattern]
        return None

    def _free_port(self) -> int:
        """In rotation, so that a late reply to a closed socket does not reach the next one."""
        for _ in _EPHEMERAL_PORTS:
            port = _EPHEMERAL_PORTS[self._ephemeral_ports_tried % len(_EPHEMERAL_PORTS)]
            self._ephemeral_ports_tried += 1
            if port not in self._ports:
                return port
        raise os_error(errno.EADDRINUSE)


def is_loopback(ip: str) -> bool:
    return ip.startswith("127.") or ip == "::1"


def os_error(number: int) -> OSError:
    return OSError(number, os.strerror(number))


def _patterns(ip: str) -> tuple[str, ...]:
    """A socket bound to any of these receives what is sent to `ip`."""
    return ip, ANY_IPV6 if ":" in ip else ANY_IPV4, ANY
