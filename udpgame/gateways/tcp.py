"""What every gateway does with a TCP peer: count it, bound its buffers, and part with a reason."""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from contextlib import AsyncExitStack, suppress
from functools import partial

from udpgame.client.events import ConnectError
from udpgame.gateways.peers import Peers, TooManyPeers
from udpgame.server.settings import Limits

GREETING_SECONDS = 10.0
STALL_SECONDS = 10.0
"""How long a peer may leave every buffer on the way to it full."""
LINGER_SECONDS = 1.0
MAX_LINGERING = 64
READ_BUFFER_BYTES = 4096
WRITE_BUFFER_BYTES = 16_384


class Dismissal(Exception):
    """Ends a peer's connection. The message is one line for the person behind it."""


class Peer:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.reader = reader
        self.transport = writer.transport
        self._writer = writer
        self.transport.set_write_buffer_limits(WRITE_BUFFER_BYTES)
        sock = writer.get_extra_info("socket")
        # Left to itself the kernel would queue megabytes, minutes of play, for a peer that does not read.
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, WRITE_BUFFER_BYTES)
        # A peer may think for as long as it likes, so only the kernel can tell that it has vanished.
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    async def send(self, data: bytes) -> None:
        self._writer.write(data)
        if self.transport.get_write_buffer_size() or self.transport.is_closing():
            async with asyncio.timeout(STALL_SECONDS):
                await self._writer.drain()

    async def greeting(self, read: Awaitable[bytes]) -> bytes:
        try:
            return await asyncio.wait_for(read, GREETING_SECONDS)
        except TimeoutError:
            raise Dismissal(f"no greeting came within {GREETING_SECONDS:g} seconds") from None

    async def linger(self) -> None:
        """Wait for the peer to hang up. Closing on unread input resets, which can destroy our last words."""
        self._writer.write_eof()
        async with asyncio.timeout(LINGER_SECONDS):
            while await self.reader.read(READ_BUFFER_BYTES):
                pass


async def serve_peers(
    listeners: Sequence[socket.socket],
    limits: Limits,
    translate: Callable[[Peer], Awaitable[None]],
    last_words: Callable[[str], bytes],
) -> None:
    """Run `translate` for each peer, until cancelled. `last_words` puts a reason in the peer's protocol."""
    peers = Peers(limits)
    lingering = asyncio.Semaphore(MAX_LINGERING)
    visits: set[asyncio.Task[None]] = set()

    async def visit(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        # OSError covers a peer that resets and, as TimeoutError, one that stalls. Neither can be told why.
        with suppress(OSError, asyncio.IncompleteReadError):
            peer = Peer(reader, writer)
            try:
                with peers.admit(writer.get_extra_info("socket").getpeername()[0]):
                    await translate(peer)
            except (Dismissal, TooManyPeers, ConnectError) as reason:
                writer.write(last_words(str(reason)))
            except asyncio.CancelledError:
                writer.write(last_words("the server is shutting down"))
                raise
            if not lingering.locked():
                async with lingering:
                    await peer.linger()

    def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.create_task(visit(reader, writer))
        visits.add(task)
        task.add_done_callback(partial(finish, writer))

    def finish(writer: asyncio.StreamWriter, task: asyncio.Task[None]) -> None:
        visits.remove(task)
        writer.transport.abort()
        if not task.cancelled():
            task.result()  # A fault of ours goes to the loop's log, and costs only this peer.

    async with AsyncExitStack() as stack:
        stack.push_async_callback(_cancel, visits)
        for listener in listeners:
            server = await asyncio.start_server(
                accept, sock=listener, limit=READ_BUFFER_BYTES, backlog=socket.SOMAXCONN
            )
            stack.callback(server.close)
        await asyncio.Future()


async def both_ways(*directions: Coroutine[None, None, None]) -> None:
    """Run the two directions of a translation until either ends, and end as it did."""
    tasks = {asyncio.create_task(direction) for direction in directions}
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        await _cancel(tasks)
    done.pop().result()


async def _cancel(tasks: set[asyncio.Task[None]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
