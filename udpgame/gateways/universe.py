"""Racket's universe protocol, as Hungry Henry speaks it: one S-expression and a newline a message.

client  (REGISTER ((name "Ada"))), first; then (goto X Y)
server  (OKAY), the player's id; then each tick the lobby's progress or (state PLAYERS FOOD),
        and (score TABLE) when a game ends
"""

import asyncio
import math
import socket
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import partial

from udpgame import Connection, connect
from udpgame.games.actions import MAX_RESTATED
from udpgame.games.henry.codec import HenryView
from udpgame.games.henry.field import CUPCAKE_RADIUS
from udpgame.gateways.sexp import Symbol, read_untrusted, write_point, write_string
from udpgame.gateways.tcp import READ_BUFFER_BYTES, Dismissal, Peer, both_ways, serve_peers
from udpgame.protocol.text import MAX_NAME, printable
from udpgame.server.settings import Limits

LINES_A_SECOND = 1000
"""More than any player clicks, and few enough that a peer who babbles cannot hold up the others."""


async def serve(listeners: Sequence[socket.socket], server_port: int, limits: Limits) -> None:
    await serve_peers(listeners, limits, partial(_translate, server_port), _farewell)


async def _translate(server_port: int, peer: Peer) -> None:
    match read_untrusted(await peer.greeting(_read_line(peer))):
        case [Symbol("REGISTER"), [[Symbol("name"), str(given) | Symbol(given)]]]:
            name = _usable_name(given)
        case _:
            raise Dismissal('the first message must be (REGISTER ((name "Ada")))')
    async with connect("127.0.0.1", server_port, name=name, game="henry") as connection:
        await both_ways(_relay_clicks(peer, connection), _relay_views(peer, connection, name))


async def _relay_clicks(peer: Peer, connection: Connection) -> None:
    while True:
        match read_untrusted(await _read_line(peer)):
            case [Symbol("goto"), float(x), float(y)] if math.isfinite(x) and math.isfinite(y):
                number = connection.send(f"goto {x} {y}")
                if number % MAX_RESTATED == 0:  # A pause in the reading bounds what waits to be sent.
                    await connection.acknowledged()
        await asyncio.sleep(1 / LINES_A_SECOND)


async def _relay_views(peer: Peer, connection: Connection, name: str) -> None:
    me = connection.welcome.id
    await peer.send(f"(OKAY)\n{_id(me, {me: name})}\n".encode())
    games_finished: int | None = None
    # Only the newest view is taken each time, so a slow peer skips ticks instead of falling behind.
    async for moment in connection:
        view: HenryView = moment.view
        names = {**moment.names, me: name}
        lines = [_state(view, names) if view.eaters else str(Fraction(view.waited_ticks, view.wait_ticks))]
        if games_finished not in (None, view.games_finished):
            lines.insert(0, f"(score {_list(f'({_id(id, names)} {score})' for id, score in view.table)})")
        games_finished = view.games_finished
        await peer.send("".join(f"{line}\n" for line in lines).encode())


async def _read_line(peer: Peer) -> bytes:
    try:
        return await peer.reader.readuntil(b"\n")
    except asyncio.LimitOverrunError:
        raise Dismissal(f"a message is at most {READ_BUFFER_BYTES} bytes") from None


def _usable_name(given: str) -> str:
    """The book's client cannot show a refusal, so a name that breaks the rules is mended instead."""
    name = unicodedata.normalize("NFC", printable(given.partition("#")[0]))
    return name.strip()[:MAX_NAME].strip() or "player"


def _id(player: int, names: Mapping[int, str]) -> str:
    """The name and the player's number, kept apart by a dash if they could be misread as another's."""
    name = names.get(player, "#")
    return write_string(f"{name}{'-' if name[-1:].isdigit() else ''}{player}")


def _state(view: HenryView, names: Mapping[int, str]) -> str:
    players = (
        f"#s(player {_id(e.id, names)} {_body(e.radius, e.position)} {_list(map(write_point, e.waypoints))})"
        for e in view.eaters
    )
    return f"(state {_list(players)} {_list(_body(CUPCAKE_RADIUS, cupcake) for cupcake in view.cupcakes)})"


def _body(radius: int, position: complex) -> str:
    # #(0 1) says that both fields are mutable. Without it Racket reads another type, which is ignored.
    return f"#s((body #(0 1)) {radius} {write_point(position)})"


def _list(items: Iterable[str]) -> str:
    return f"({' '.join(items)})"


def _farewell(reason: str) -> bytes:
    """Not part of the protocol: the book's client ignores it, and a person debugging their own reads it."""
    return f"(goodbye {write_string(reason)})\n".encode()
