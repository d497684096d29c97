"""`udpgame.connect`: from a program's arguments to a connection that has been welcomed."""

import math
import unicodedata
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import replace
from functools import partial
from hashlib import blake2s
from typing import Literal

from udpgame.client import clock
from udpgame.client.connection import Connection, run_connection
from udpgame.client.core import Client
from udpgame.client.events import ConnectError
from udpgame.client.identity import derive_identity, without_secret
from udpgame.client.reconnector import Reconnector
from udpgame.client.sockets import Sockets
from udpgame.protocol.delivery import Delivery
from udpgame.protocol.handshake import Request
from udpgame.protocol.room_state import password_digest
from udpgame.protocol.text import clean_name
from udpgame.protocol.trace import Trace


@asynccontextmanager
async def connect(
    host: str,
    port: int,
    *,
    name: str = "player",
    game: str = "",
    room: str = "",
    role: Literal["play", "watch", "browse"] = "play",
    bots: int | None = None,
    secret: bytes = b"",
    delivery: str = "adaptive",
    lockstep: bool = False,
    trace: Callable[[str], object] | None = None,
    reconnect: bool = False,
    pause_after: float = math.inf,
    identity: bytes = b"",
    password: str = "",
    room_state: bool = False,
) -> AsyncIterator[Connection]:
    """Join a server, or raise ConnectError. Leaving the `async with` leaves the game.

    `name` may be `name#secret`, of which only a hash is sent. `bots` asks for the server's bots in a
    room that this join opens. `trace` is given a line of CSV for each datagram.

    With `reconnect`, a lost connection or a server's restart brings no goodbye: the client joins again.
    A player who was away for `pause_after` seconds first waits for `Connection.resume`. `identity` is a
    secret key, to which the player's standing in a room is tied. `password` is the room's, if its host
    has set one. `room_state` is for udpgame's own displays: a program leaves it off, and is then always
    ready for the next round of a match.
    """
    key = identity if identity or reconnect else None
    request = make_request(name, game, room, role, bots, delivery, key, password, room_state)
    opening = open_connection(host, port, request, secret, lockstep, trace, reconnect, pause_after)
    async with opening as connection:
        yield connection


def make_request(
    name: str = "player",
    game: str = "",
    room: str = "",
    role: str = "play",
    bots: int | None = None,
    delivery: str = "adaptive",
    identity: bytes | None = None,
    password: str = "",
    room_state: bool = False,
) -> Request:
    try:
        shown = clean_name(without_secret(name))
        room = room and clean_name(room, "room's name")
    except ValueError as error:
        raise ConnectError(str(error)) from None
    whole = unicodedata.normalize("NFC", name.strip()).encode(errors="replace")
    token = blake2s(whole, digest_size=16).hexdigest()
    request = Request(shown, token, game[:40], room, role, -1 if bots is None else bots, Delivery(delivery))
    request = replace(request, password=password_digest(password), room_state=room_state)
    return request if identity is None else replace(request, identity=derive_identity(name, identity))


def open_connection(
    host: str,
    port: int,
    request: Request,
    secret: bytes,
    lockstep: bool = False,
    trace: Callable[[str], object] | None = None,
    reconnect: bool = False,
    pause_after: float = math.inf,
) -> AbstractAsyncContextManager[Connection]:
    def make_connection(sockets: Sockets) -> Connection:
        make_client, now = partial(Client, secret=secret, lockstep=lockstep), clock.now()
        core = Reconnector(request, now, make_client, pause_after) if reconnect else make_client(request, now)
        return Connection(core, sockets, Trace(trace) if trace else None)

    return run_connection(host, port, make_connection)
