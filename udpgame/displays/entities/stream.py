"""The events on standard output, for a live game or a replay."""

import time
from collections.abc import Iterable
from typing import Any

from udpgame.app.interface import DisplayError
from udpgame.app.link import RECONNECTING
from udpgame.client.connection import Connection, Update
from udpgame.client.events import Reconnected, Reconnecting, Told
from udpgame.displays import lines
from udpgame.displays.entities.differ import Differ
from udpgame.games import Moment, Viewport
from udpgame.games.game import AnyGame
from udpgame.protocol.messages import Goodbye

VIEWPORT = Viewport(78, 20, pixels=True)


class Writer:
    """Turns each view into lines."""

    def __init__(self, game: AnyGame) -> None:
        self._game = game
        self._frontend = game.frontend()
        try:
            self._differ = Differ(game)
        except ValueError as error:
            raise DisplayError(str(error)) from None

    def restart(self) -> None:
        """Ticks may start again, and a frontend is promised that they only rise."""
        self._frontend = self._game.frontend()

    def lines(self, moment: Moment[Any], now: float) -> str:
        self._frontend.observe(moment, now)
        scene = self._frontend.scene(moment, VIEWPORT, now)
        return "".join(f"{event}\n" for event in self._differ.events(scene))


async def play(connection: Connection) -> Goodbye:
    writer = Writer(connection.game)

    def render(event: Update) -> str:
        if isinstance(event, Reconnected):
            writer.restart()
        return writer.lines(event, time.monotonic()) if isinstance(event, Moment) else ""

    return await lines.play(connection, "", render, _words)


def _words(event: Update) -> str:
    match event:
        case Told(text=words) | Goodbye(reason="killed" | "finished", detail=words):
            return words
        case Reconnecting():
            return RECONNECTING
        case Reconnected():
            return "Reconnected"
    return ""


def replay(game: AnyGame, moments: Iterable[Moment[Any]]) -> None:
    """At full speed. The game's own clock times the effects, so a file always gives the same lines."""
    writer = Writer(game)
    lines.print_all(writer.lines(moment, moment.tick * moment.period) for moment in moments)
