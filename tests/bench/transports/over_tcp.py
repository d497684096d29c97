"""Each message has a two-byte length. Nagle's algorithm is off at both ends."""

import asyncio
import socket
from contextlib import suppress

from tests.bench.transports.workload import SNAPSHOT_HEAD, command


async def serve(host, room):
    async def handle_client(reader, writer):
        player = room.admit(_sender(writer))
        with suppress(asyncio.CancelledError):  # At exit. Python 3.11 would print it as a failure.
            async for message in _messages(reader):
                room.receive(player, message)

    server = await asyncio.start_server(handle_client, host, 0)
    return server.sockets[0].getsockname()[1]


async def play(host, port, keyboard):
    reader, writer = await asyncio.open_connection(host, port)
    send, snapshots = _sender(writer), _messages(reader)

    async def watch():
        async for snapshot in snapshots:
            keyboard.confirm(SNAPSHOT_HEAD.unpack_from(snapshot)[0])

    await anext(snapshots)  # The handshake is not timed.
    watching = asyncio.create_task(watch())
    await keyboard.type(lambda number, move: send(command(number, move)))
    watching.cancel()
    writer.close()


def _sender(writer):
    writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return lambda message: writer.is_closing() or writer.write(len(message).to_bytes(2) + message)


async def _messages(reader):
    with suppress(asyncio.IncompleteReadError, OSError):
        while True:
            yield await reader.readexactly(int.from_bytes(await reader.readexactly(2)))
