"""One peer's TCP connection, and the connections to the game server that are made on its behalf."""

import asyncio
import socket
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager
from typing import Any

from udpgame.client.connection import Connection
from udpgame.client.forwarding import Forwarder

GREETING_SECONDS = 10.0
STALL_SECONDS = 10.0
"""How long `send` waits for a peer that has stopped reading."""
LINGER_SECONDS = 1.0
READ_BUFFER_BYTES = 4096
WRITE_BUFFER_BYTES = 16_384


class Disconnect(Exception):
    """Raise it to close a peer's connection. The message is sent to the peer first."""


class TcpConnection:
    def __init__(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, forwarder: Forwarder
    ) -> None:
        sock = writer.get_extra_info("socket")
        self.ip: str = sock.getpeername()[0]
        self.reader = reader
        self.transport = writer.transport
        self._writer = writer
        self._forwarder = forwarder
        self._joins: set[Connection] = set()
        self.transport.set_write_buffer_limits(WRITE_BUFFER_BYTES)
        # By default the kernel would queue megabytes, minutes of play, for a peer that does not read.
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, WRITE_BUFFER_BYTES)
        # A peer may stay silent for as long as it likes, so only keepalive can tell that it has gone.
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    @property
    def joined(self) -> bool:
        """Whether the game server counts this peer toward its limits."""
        return any(not (connection.goodbye or connection.paused) for connection in self._joins)

    @asynccontextmanager
    async def join(self, **options: Any) -> AsyncIterator[Connection]:
        """`udpgame.connect` on behalf of the peer, to whose address the server applies its limits."""
        async with self._forwarder.connect(self.ip, **options) as connection:
            self._joins.add(connection)
            try:
                yield connection
            finally:
                self._joins.remove(connection)

    async def send(self, data: bytes) -> None:
        self._writer.write(data)
        if self.transport.get_write_buffer_size() or self.transport.is_closing():
            async with asyncio.timeout(STALL_SECONDS):
                await self._writer.drain()

    async def greeting(self, read: Awaitable[bytes]) -> bytes:
        """Wait for `read`, which reads the peer's first message, but not for ever."""
        try:
            async with asyncio.timeout(GREETING_SECONDS):
                return await read
        except TimeoutError:
            raise Disconnect(f"no greeting came within {GREETING_SECONDS:g} seconds") from None

    async def linger(self) -> None:
        """Wait for the peer to close. Closing with input unread would reset, and lose our last message."""
        self._writer.write_eof()
        async with asyncio.timeout(LINGER_SECONDS):
            while await self.reader.read(READ_BUFFER_BYTES):
                pass
