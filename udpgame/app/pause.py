"""Asking the server to wait while a player reads the help. It does so only for a player who is alone."""

import math
from dataclasses import replace

from udpgame.app.text import DIM
from udpgame.client.connection import Connection
from udpgame.client.core import STALL_SECONDS
from udpgame.client.events import LinkReport
from udpgame.games import Line, Span
from udpgame.protocol.reliable import Message, MessageKind

SILENT_SECONDS = 2 * STALL_SECONDS
"""A paused room still sends heartbeats, so a silence this long is the link's."""


class Pause:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._asked = False
        self._asked_at = -math.inf

    def set(self, paused: bool) -> None:
        if paused != self._asked:
            sent = self._connection.messages.send(Message(MessageKind.PAUSE, {"paused": paused}))
            self._asked = paused and sent

    @property
    def notes(self) -> list[Line]:
        return [(Span("If you are alone in the room, the game is paused.", DIM),)] if self._asked else []

    def link(self, now: float) -> LinkReport:
        """Snapshots that are missing because of the pause are not the link's fault."""
        link = self._connection.link
        if self._asked:
            self._asked_at = now
        if now < self._asked_at + STALL_SECONDS + link.round_trip + self._connection.welcome.period:
            return replace(link, stalled=link.silence > SILENT_SECONDS)
        return link
