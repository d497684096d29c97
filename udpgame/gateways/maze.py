"""maze's TCP protocol. A message is a type byte, a length byte, and that many bytes.

client  H name, first; then M and one of N S E W . f, once for each view
server  V and 9 cells, which asks for a move; G, a gem; T, text for the person
"""

import asyncio
import socket
from collections.abc import Sequence
from functools import partial

from udpgame import Connection, Goodbye, Moment, Told, connect
from udpgame.games.maze.codec import Sight
from udpgame.gateways.tcp import Dismissal, Peer, both_ways, serve_peers
from udpgame.server.settings import Limits

MOVES = {b"N": "north", b"S": "south", b"E": "east", b"W": "west", b".": "stay", b"f": "found"}
MAX_PAYLOAD = 255


async def serve(listeners: Sequence[socket.socket], server_port: int, limits: Limits) -> None:
    await serve_peers(listeners, limits, partial(_translate, server_port), _farewell)


async def _translate(server_port: int, peer: Peer) -> None:
    try:
        name = (await peer.greeting(_read_untrusted(peer, b"H"))).decode()
    except UnicodeDecodeError:
        raise Dismissal("the name is not UTF-8 text") from None
    async with connect("127.0.0.1", server_port, name=name, game="maze") as connection:
        unanswered_views = asyncio.Semaphore(0)
        await both_ways(
            _relay_moves(peer, connection, unanswered_views), _relay_views(peer, connection, unanswered_views)
        )


async def _relay_moves(peer: Peer, connection: Connection, unanswered_views: asyncio.Semaphore) -> None:
    # A move sent early is left unread until its view has gone, so TCP does the queueing, and bounds it.
    while await unanswered_views.acquire():
        move = await _read_untrusted(peer, b"M")
        if move not in MOVES:
            raise Dismissal(f"a move is one byte, N, S, E, W, . or f, and not {_quoted(move)}")
        connection.send(MOVES[move])


async def _relay_views(peer: Peer, connection: Connection, unanswered_views: asyncio.Semaphore) -> None:
    views = gems = 0
    tells = b""  # They arrive ahead of their snapshot, and are held so that a G comes right after its move.
    async for event in connection.events():
        if isinstance(event, Told):
            tells += _tell(event.text)
        elif isinstance(event, Goodbye):
            await peer.send(tells)
            raise Dismissal(event.detail or f"the connection has ended ({event.reason})")
        elif isinstance(event, Moment) and isinstance(sight := event.view, Sight):
            messages = _message(b"G", b"") * (sight.gems - gems) + tells
            gems, tells = sight.gems, b""
            if asks := (event.ack == views and not sight.ended):
                messages += _message(b"V", sight.cells.encode())
                views += 1
            if messages:
                await peer.send(messages)
            if asks:
                unanswered_views.release()


async def _read_untrusted(peer: Peer, expected: bytes) -> bytes:
    if (kind := await peer.reader.readexactly(1)) != expected:
        raise Dismissal(f"expected a message of type {_quoted(expected)}, not {_quoted(kind)}")
    (length,) = await peer.reader.readexactly(1)
    # Caught here, or a client that forgot the length byte would wait for ever with nothing said.
    if kind == b"M" and length != 1:
        raise Dismissal(f"the length byte of an M message must be 1, not {length}")
    return await peer.reader.readexactly(length)


def _message(kind: bytes, payload: bytes) -> bytes:
    return kind + bytes([len(payload)]) + payload


def _tell(text: str) -> bytes:
    return _message(b"T", text.encode()[:MAX_PAYLOAD].decode(errors="ignore").encode())


def _farewell(reason: str) -> bytes:
    return _tell(f"Goodbye: {reason}.")


def _quoted(data: bytes) -> str:
    return repr(data).removeprefix("b")
