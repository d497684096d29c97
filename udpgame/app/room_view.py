"""What a room adds to its game's screen: the standings, the match, and the projector's view."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from udpgame.app.content import Hint
from udpgame.app.host_menu import HOST_KEY
from udpgame.app.match_text import match_banner, match_notices, match_title, ready_meaning
from udpgame.app.name_tags import Letters, name_tags
from udpgame.app.room_mirror import RoomMirror
from udpgame.app.standings import standings_panel
from udpgame.app.text import ACCENT
from udpgame.games import Line, Moment, Panel, Scene, Span
from udpgame.protocol.handshake import MAIN_ROOM
from udpgame.protocol.room_state import Phase, RoomState, Status

FEWEST_ROWS, MOST_ROWS = 4, 12
"""Of the standings beside a game. The projector shows as many as fit."""


class RoomView:
    def __init__(self, projector: bool = False) -> None:
        self.mirror = RoomMirror()
        self.projector = projector
        self.name = MAIN_ROOM
        self.address = ""
        """What a newcomer must type or open, if that is known."""
        self._letters = Letters()

    @property
    def state(self) -> RoomState | None:
        """In the room `main`, only the projector shows standings."""
        return self.mirror.state if self.name != MAIN_ROOM or self.projector else None

    @property
    def title(self) -> str:
        return f"{self.name} · {match_title(match)}" if (match := self.mirror.match) else self.name

    def hints(self) -> list[Hint]:
        match = self.mirror.match
        ready = [("enter", ready_meaning(match))] if match and match.status is Status.WAITING else []
        return [*ready, (HOST_KEY, "host")] if self.mirror.is_host else ready

    def notices(self, moment: Moment[Any] | None) -> list[Line]:
        return match_notices(match, _seconds_left(match, moment)) if (match := self.mirror.match) else []

    def is_frozen(self, moment: Moment[Any] | None) -> bool:
        """During a countdown the server drops every action."""
        match = self.mirror.match
        return bool(match and moment and match.phase is Phase.COUNTDOWN and moment.tick < match.deadline - 1)

    def add_standings(self, moment: Moment[Any]) -> Moment[Any]:
        rows = self.state.standings if self.state else ()
        return replace(moment, standings={row.player: row.score for row in rows if row.player})

    def add_address(self, scene: Scene) -> Scene:
        if not (self.projector and self.address):
            return scene
        return replace(scene, headline=(Span("Join: "), Span(f"{self.address}  ", ACCENT), *scene.headline))

    def add_to(self, scene: Scene, moment: Moment[Any], rows: int, draws_names: bool) -> Scene:
        """`rows` is the height that the display has for panels, or 0 if it shows none."""
        if not (state := self.state):
            return scene
        if state.phase is not Phase.NO_MATCH:
            scene = replace(scene, banner=match_banner(state, _seconds_left(state, moment)))
        labels = {} if draws_names else {row.player: row.label for row in state.standings if row.player}
        styles = {entity.id: entity.style for entity in scene.entities if entity.id in labels}
        if not self.projector:
            most = min(max(rows - _height(scene.panels) - 1, FEWEST_ROWS), MOST_ROWS)
            panel = standings_panel(state, 0 if moment.spectator else moment.me, most, styles, {})
            return replace(scene, panels=(panel, *scene.panels)) if rows else scene

        letters = self._letters.assign(labels)
        panels = [standings_panel(state, 0, max(rows - 1, 1), styles, letters), *scene.panels]
        while panels and _height(panels) - 1 > rows:
            panels.pop()
        tags = name_tags(scene, labels, letters)
        return replace(scene, entities=(*scene.entities, *tags), panels=tuple(panels))


def _seconds_left(state: RoomState, moment: Moment[Any] | None) -> int:
    """In this phase of the match, rounded up, or 0 if that is not known."""
    return max(math.ceil(round((state.deadline - moment.tick) * moment.period, 6)), 0) if moment else 0


def _height(panels: Sequence[Panel]) -> int:
    """Each has a title, and a blank line after it."""
    return sum(len(panel.lines) + 2 for panel in panels)
