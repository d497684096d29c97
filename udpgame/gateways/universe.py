"""Racket's universe protocol, as Hungry Henry uses it. A message is one S-expression and a newline.

client  (REGISTER ((name "Ada"))), first; then (goto X Y)
server  (OKAY), the player's id; then each tick the lobby's progress or (state PLAYERS FOOD),
        and (score TABLE) when a game ends
"""

import asyncio
import math
import unicodedata
from collections.abc import Iterable, Mapping
from fractions import Fraction

from udpgame import Connection
from udpgame.client.identity import without_secret
from udpgame.games.actions import MAX_RESTATED
from udpgame.games.henry.codec import HenryView
from udpgame.games.henry.field import CUPCAKE_RADIUS
from udpgame.gateways.sexp import Symbol, read_untrusted, write_point, write_string
from udpgame.protocol.labels import without_marks
from udpgame.protocol.messages import forbids_rejoining
from udpgame.protocol.text import MAX_NAME, is_visible, printable
from udpgame.tcp.connection import READ_BUFFER_BYTES, Disconnect, TcpConnection
from udpgame.tcp.server import ServiceConfig, TcpServer

LINES_PER_SECOND = 1000
"""More than any player clicks, and few enough that one peer's flood cannot delay the others."""


async def serve(config: ServiceConfig) -> None:
    await TcpServer(config, _translate, _encode_reason).serve()


async def _translate(peer: TcpConnection) -> None:
    match read_untrusted(await peer.greeting(_read_line(peer))):
        case [Symbol("REGISTER"), [[Symbol("name"), str(given) | Symbol(given)]]]:
            name = _usable_name(given)
        case _:
            raise Disconnect('the first message must be (REGISTER ((name "Ada")))')
    async with peer.join(name=name, game="henry") as connection, asyncio.TaskGroup() as group:
        clicks = group.create_task(_relay_clicks(peer, connection))
        await _relay_views(peer, connection, name)
        clicks.cancel()
    if (goodbye := connection.goodbye) and forbids_rejoining(goodbye):
        raise Disconnect(goodbye.detail)


async def _relay_clicks(peer: TcpConnection, connection: Connection) -> None:
    while True:
        match read_untrusted(await _read_line(peer)):
            case [Symbol("goto"), float(x), float(y)] if math.isfinite(x) and math.isfinite(y):
                number = connection.send(f"goto {x} {y}")
                if number % MAX_RESTATED == 0:  # Pausing here bounds the actions that wait to be sent.
                    await connection.acknowledged()
        await asyncio.sleep(1 / LINES_PER_SECOND)


async def _relay_views(peer: TcpConnection, connection: Connection, name: str) -> None:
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


async def _read_line(peer: TcpConnection) -> bytes:
    try:
        return await peer.reader.readuntil(b"\n")
    except asyncio.LimitOverrunError:
        raise Disconnect(f"a message is at most {READ_BUFFER_BYTES} bytes") from None


def _usable_name(given: str) -> str:
    """Realm of Racket's client cannot show a refusal, so an invalid name is corrected instead."""
    name = unicodedata.normalize("NFC", printable(without_secret(given)))
    name = name.strip()[:MAX_NAME].strip()
    return name if is_visible(name) else "player"


def _id(player: int, names: Mapping[int, str]) -> str:
    """The name and the player's number, kept apart by a dash if they could be misread as another's."""
    name = without_marks(names.get(player, "")) or "#"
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


def _encode_reason(reason: str) -> bytes:
    """Not part of the protocol: Realm of Racket's client ignores it, but it helps in debugging."""
    return f"(goodbye {write_string(reason)})\n".encode()
