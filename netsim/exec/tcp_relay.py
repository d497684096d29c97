"""Joins TCP connections that have crossed the link to new ones, to a server on the host."""

import asyncio
import socket
import struct
import threading
from contextlib import suppress
from typing import Any

# The relay holds little, so that a server feels the link's pace and does not report data as sent too soon.
_BUFFER_BYTES = 128 * 1024
_TCP_ESTABLISHED = 1
_TCP_NOTSENT_LOWAT = 25  # Linux's number; some builds of Python, such as conda's, lack the name
_RESET_ON_CLOSE = struct.pack("ii", 1, 0)


class TcpRelay:
    """Runs on a thread of its own, until it is closed."""

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._stopping = asyncio.Event()
        self._uploading: set[socket.socket] = set()
        self._thread = threading.Thread(target=self._run, name="netsim tcp", daemon=True)
        self._thread.start()

    def join(self, client: socket.socket, server: tuple[socket.AddressFamily, Any]) -> None:
        self._uploading.add(client)
        relaying = asyncio.run_coroutine_threadsafe(self._relay(client, *server), self._loop)
        relaying.add_done_callback(lambda done: done.cancelled() or done.result())  # so that a bug is logged

    def is_closing(self) -> bool:
        """Whether a client has finished sending, and the server has not yet been given all of it."""
        for client in self._uploading.copy():
            with suppress(OSError):  # it has just been closed
                if client.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, 1)[0] != _TCP_ESTABLISHED:
                    return True
        return False

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._stopping.set)
        self._thread.join()

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._stopping.wait())

    async def _relay(self, client: socket.socket, family: socket.AddressFamily, address: Any) -> None:
        sockets = [client]
        try:
            sockets.append(server := socket.socket(family))
            server.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _BUFFER_BYTES)
            for sock in sockets:
                sock.setblocking(False)
                sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                sock.setsockopt(socket.IPPROTO_TCP, _TCP_NOTSENT_LOWAT, _BUFFER_BYTES)
            await self._loop.sock_connect(server, address)
            async with asyncio.TaskGroup() as copies:
                copies.create_task(self._copy(client, server))
                copies.create_task(self._copy(server, client))
        except* OSError:  # One side has failed, and the other must not take that for the end of the data.
            for sock in sockets:
                sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _RESET_ON_CLOSE)
        finally:
            self._uploading.discard(client)
            for sock in sockets:
                sock.close()

    async def _copy(self, source: socket.socket, sink: socket.socket) -> None:
        while data := await self._loop.sock_recv(source, _BUFFER_BYTES):
            await self._loop.sock_sendall(sink, data)
            await asyncio.sleep(0)  # neither call waits if it need not, and other connections need their turn
        self._uploading.discard(source)
        sink.shutdown(socket.SHUT_WR)
