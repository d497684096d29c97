"""`--display json`: one JSON object a line, for scripts and for bots in any language (docs/bots.md)."""

import json
from collections.abc import Iterable
from typing import Any

from udpgame.client.connection import Connection, Update
from udpgame.client.events import Reconnected, Reconnecting, Told
from udpgame.displays import lines
from udpgame.games import Moment
from udpgame.games.game import AnyGame
from udpgame.protocol.messages import Goodbye, Welcome


async def play(connection: Connection) -> Goodbye:
    first = _line("welcome", _welcome(connection.welcome))
    return await lines.play(connection, first, _Renderer(connection.game))


def replay(game: AnyGame, moments: Iterable[Moment[Any]], room: str, period: float) -> None:
    """At full speed, and shaped like what a spectator gets, so that one script reads both."""
    render = _Renderer(game)
    lines.print_all([_line("welcome", {"id": 0, "game": game.name, "room": room, "period": period})])
    lines.print_all(map(render, moments))
    lines.print_all([render(Goodbye("finished", 0))])


class _Renderer:
    def __init__(self, game: AnyGame) -> None:
        self._codec = game.codec
        self._names: dict[int, str] = {}

    def __call__(self, event: Update) -> str:
        if isinstance(event, Moment):
            facts = {"tick": event.tick, "ack": event.ack, **self._codec.to_json(event.view)}
            if event.names != self._names:
                facts["names"] = {id: name for id, name in event.names.items() if id not in self._names}
                self._names = dict(event.names)
            return _line("snapshot", facts)
        if isinstance(event, Told):
            return _line("tell", {"text": event.text})
        if isinstance(event, Goodbye):
            return _line("goodbye", _goodbye(event))
        if isinstance(event, Reconnecting):
            return _line("reconnecting", {"reason": event.reason})
        if isinstance(event, Reconnected):
            self._names = {}
            return _line("welcome", {**_welcome(event.welcome), "previous": _goodbye(event.previous)})
        return ""


def _welcome(welcome: Welcome) -> dict[str, Any]:
    facts = {"id": welcome.id, "game": welcome.game, **welcome.info}
    return {**facts, "room": welcome.room, "period": welcome.period}


def _goodbye(goodbye: Goodbye) -> dict[str, Any]:
    extras = {"detail": goodbye.detail, "tally": goodbye.tally, "link_lost": goodbye.link_lost}
    said = {key: value for key, value in extras.items() if value}
    return {"reason": goodbye.reason, "score": goodbye.score, **said}


def _line(event: str, facts: dict[str, Any]) -> str:
    return json.dumps({"event": event, **facts}, separators=(",", ":")) + "\n"
