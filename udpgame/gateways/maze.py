"""maze's TCP protocol. A message is a type byte, a length byte, and that many bytes.

client  H name, first; then M and one of N S E W . f, once for each view
server  V and 9 cells, which asks for a move; G, a gem; T, text for the person
"""

import asyncio

from udpgame import Connection, Goodbye, Moment, Told
from udpgame.games.maze.codec import Sight
from udpgame.tcp.connection import Disconnect, TcpConnection
from udpgame.tcp.server import ServiceConfig, TcpServer

MOVES = {b"N": "north", b"S": "south", b"E": "east", b"W": "west", b".": "stay", b"f": "found"}
MAX_PAYLOAD = 255


async def serve(config: ServiceConfig) -> None:
    await TcpServer(config, _translate, _encode_reason).serve()


async def _translate(peer: TcpConnection) -> None:
    try:
        name = (await peer.greeting(_read_untrusted(peer, b"H"))).decode()
    except UnicodeDecodeError:
        raise Disconnect("the name is not UTF-8 text") from None
    async with peer.join(name=name, game="maze") as connection, asyncio.TaskGroup() as group:
        unanswered_views = asyncio.Semaphore(0)
        group.create_task(_relay_moves(peer, connection, unanswered_views))
        await _relay_views(peer, connection, unanswered_views)  # It ends by raising Disconnect.


async def _relay_moves(
    peer: TcpConnection, connection: Connection, unanswered_views: asyncio.Semaphore
) -> None:
    # A move is not read until its view has been sent, so early moves wait in TCP's bounded buffers.
    while await unanswered_views.acquire():
        move = await _read_untrusted(peer, b"M")
        if move not in MOVES:
            raise Disconnect(f"a move is one byte, N, S, E, W, . or f, and not {_quoted(move)}")
        connection.send(MOVES[move])


async def _relay_views(
    peer: TcpConnection, connection: Connection, unanswered_views: asyncio.Semaphore
) -> None:
    views = gems = 0
    tells = b""  # Tells arrive before their snapshot. They are held so that a G directly follows its move.
    async for event in connection.events():
        if isinstance(event, Told):
            tells += _tell(event.text)
        elif isinstance(event, Goodbye):
            await peer.send(tells)
            raise Disconnect(event.detail or f"the connection has ended ({event.reason})")
        elif isinstance(event, Moment) and isinstance(sight := event.view, Sight):
            messages = _message(b"G", b"") * (sight.gems - gems) + tells
            gems, tells = sight.gems, b""
            if wants_move := (event.ack == views and not sight.ended):
                messages += _message(b"V", sight.cells.encode())
                views += 1
            if messages:
                await peer.send(messages)
            if wants_move:
                unanswered_views.release()


async def _read_untrusted(peer: TcpConnection, expected: bytes) -> bytes:
    if (kind := await peer.reader.readexactly(1)) != expected:
        raise Disconnect(f"expected a message of type {_quoted(expected)}, not {_quoted(kind)}")
    (length,) = await peer.reader.readexactly(1)
    # Caught here, or a client that forgot the length byte would wait for ever with no error.
    if kind == b"M" and length != 1:
        raise Disconnect(f"the length byte of an M message must be 1, not {length}")
    return await peer.reader.readexactly(length)


def _message(kind: bytes, payload: bytes) -> bytes:
    return kind + bytes([len(payload)]) + payload


def _tell(text: str) -> bytes:
    return _message(b"T", text.encode()[:MAX_PAYLOAD].decode(errors="ignore").encode())


def _encode_reason(reason: str) -> bytes:
    return _tell(f"Goodbye: {reason}.")


def _quoted(data: bytes) -> str:
    return repr(data).removeprefix("b")
