"""Accepting TCP peers. Each is served by a task of its own, and is told why its connection ends."""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from udpgame.client.events import ConnectError
from udpgame.client.forwarding import Forwarder
from udpgame.protocol.messages import SHUTTING_DOWN_TEXT
from udpgame.tcp.connection import READ_BUFFER_BYTES, Disconnect, TcpConnection
from udpgame.tcp.pending import PendingLimit

MAX_LINGERING = 64


@dataclass(frozen=True)
class ServiceConfig:
    listeners: Sequence[socket.socket]
    forwarder: Forwarder
    pending_per_address: int
    replay_folder: Path | None = None
    """Only if the server records."""


class TcpServer:
    """`handle` serves one peer. `encode_reason` makes the last message to a peer, in that peer's protocol."""

    def __init__(
        self,
        config: ServiceConfig,
        handle: Callable[[TcpConnection], Awaitable[None]],
        encode_reason: Callable[[str], bytes],
    ) -> None:
        self._config = config
        self._handle = handle
        self._encode_reason = encode_reason
        self._pending = PendingLimit(config.pending_per_address)
        self._lingering = asyncio.Semaphore(MAX_LINGERING)
        self._tasks = asyncio.TaskGroup()

    async def serve(self) -> None:
        """Runs until it is cancelled."""
        async with self._tasks:
            with ExitStack() as stack:
                for listener in self._config.listeners:
                    server = await asyncio.start_server(
                        self._accept, sock=listener, limit=READ_BUFFER_BYTES, backlog=socket.SOMAXCONN
                    )
                    stack.callback(server.close)
                await asyncio.Future()

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        serving = self._serve_peer(reader, writer)
        try:
            self._tasks.create_task(serving).add_done_callback(lambda _: writer.transport.abort())
        except RuntimeError:  # The peer connected just as the task group was cancelled.
            serving.close()
            writer.transport.abort()

    async def _serve_peer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            peer = TcpConnection(reader, writer, self._config.forwarder)
            await self._handle_and_explain(peer)
            if not self._lingering.locked():
                async with self._lingering:
                    await peer.linger()
        except* (OSError, asyncio.IncompleteReadError):
            pass  # The peer has closed, reset or stopped reading, so it cannot be told anything.
        except* Exception as error:  # A bug. Raising it would make the task group cancel every other peer.
            context = {"message": "serving a TCP peer failed", "exception": error}
            asyncio.get_running_loop().call_exception_handler(context)

    async def _handle_and_explain(self, peer: TcpConnection) -> None:
        try:
            try:
                with self._pending.admit(peer):
                    await self._handle(peer)
            except* (Disconnect, ConnectError) as reasons:
                peer.transport.write(self._encode_reason(str(reasons.exceptions[0])))
        except asyncio.CancelledError:
            peer.transport.write(self._encode_reason(SHUTTING_DOWN_TEXT))
            raise
