"""The client's way to a server that may have several addresses, only some of which answer."""

import asyncio
import socket
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from udpgame.client.blocking import in_daemon_thread
from udpgame.client.events import ConnectError
from udpgame.protocol.wire import MAX_DATAGRAM

RESOLVE_SECONDS = 5.0
READS_AT_ONCE = 256
MOST_WAITING = 16_384
"""More than a socket's buffer holds, and few enough that a flood cannot keep `drain` going."""

Receiver = Callable[[bytes, socket.socket], None]


class Sockets:
    """One socket for each address. They are left unconnected, so that the client's own address may change."""

    def __init__(self, reads_at_once: int = READS_AT_ONCE) -> None:
        self._reads_at_once = reads_at_once
        self._loop = asyncio.get_running_loop()
        self._peers: dict[socket.socket, tuple[Any, ...]] = {}

    async def open(self, host: str, port: int) -> None:
        look_up = partial(socket.getaddrinfo, host.strip(" []"), port, type=socket.SOCK_DGRAM)
        try:
            async with asyncio.timeout(RESOLVE_SECONDS):
                found = await in_daemon_thread(look_up)
        except TimeoutError:
            raise ConnectError(f"no name server answers about {host!r}; check the network", "host") from None
        except (OSError, UnicodeError):
            raise ConnectError(f"cannot find the host {host!r}; check its spelling", "host") from None
        for family, peer in dict.fromkeys((family, peer) for family, _, _, _, peer in found):
            try:
                sock = socket.socket(family, socket.SOCK_DGRAM)
            except OSError as error:
                failure = error  # Typically a host without IPv6, where another address will do.
                continue
            sock.setblocking(False)
            self._peers[sock] = peer
        if not self._peers:
            raise ConnectError(f"cannot open a socket: {failure.strerror}", "host")

    def listen(self, receive: Receiver) -> None:
        for sock in self._peers:
            self._loop.add_reader(sock, self._read, sock, receive, self._reads_at_once)

    def drain(self, receive: Receiver) -> None:
        for sock in list(self._peers):
            self._read(sock, receive, MOST_WAITING)

    def send(self, datagram: bytes) -> None:
        for sock, peer in self._peers.items():
            with suppress(OSError):  # No route or no buffer is loss, which the protocol repairs.
                sock.sendto(datagram, peer)

    def close(self, *, keep: socket.socket | None = None) -> None:
        for sock in [sock for sock in self._peers if sock is not keep]:
            del self._peers[sock]
            self._loop.remove_reader(sock)
            sock.close()

    def _read(self, sock: socket.socket, receive: Receiver, most: int) -> None:
        for _ in range(most):
            try:
                # One byte extra, so that an oversize datagram cannot be cut down to a plausible one.
                datagram = sock.recv(MAX_DATAGRAM + 1)
            except OSError:
                return
            receive(datagram, sock)
