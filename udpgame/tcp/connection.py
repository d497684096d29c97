"""One peer's TCP connection: its buffers, its timeouts and how it is closed."""

import asyncio
import socket
from collections.abc import Awaitable

from udpgame.client.forwarding import Forwarder
from udpgame.tcp.peer import ForwardedPeer

GREETING_SECONDS = 10.0
STALL_SECONDS = 10.0
"""How long `send` waits for a peer that has stopped reading."""
LINGER_SECONDS = 1.0
READ_BUFFER_BYTES = 4096
WRITE_BUFFER_BYTES = 16_384


class Disconnect(Exception):
    """Raise it to close a peer's connection. The message is sent to the peer first."""


class TcpConnection(ForwardedPeer):
    def __init__(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, forwarder: Forwarder
    ) -> None:
        sock = writer.get_extra_info("socket")
        super().__init__(sock.getpeername()[0], forwarder)
        self.reader = reader
        self.transport = writer.transport
        self._writer = writer
        self.transport.set_write_buffer_limits(WRITE_BUFFER_BYTES)
        # By default the kernel would queue megabytes, minutes of play, for a peer that does not read.
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, WRITE_BUFFER_BYTES)
        # A peer may stay silent for as long as it likes, so only keepalive can tell that it has gone.
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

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
