"""What a client reports, besides each view (a `Moment`), the `Welcome` and the `Goodbye`."""

from dataclasses import dataclass
from typing import Any

from udpgame.games import Moment
from udpgame.protocol.messages import Goodbye, Row, Welcome
from udpgame.protocol.reliable import Message


class ConnectError(Exception):
    """There is no connection. The message is one line, which names the cause and the cure."""

    def __init__(self, message: str, code: str = "refused") -> None:
        super().__init__(message)
        self.code = code
        """refused, banned, secret, limit, version, game, host or silence."""


@dataclass(frozen=True)
class Told:
    """Text from the game for this player. Each comes once, in order, and before the view of its tick."""

    text: str


@dataclass(frozen=True)
class Named:
    """More names are known, so a display should draw again."""


@dataclass(frozen=True)
class Answer:
    query: int
    rows: tuple[Row, ...]


@dataclass(frozen=True)
class LinkReport:
    round_trip: float
    loss_up: float
    loss_down: float
    silence: float
    """Seconds since anything came from the server."""
    stalled: bool
    """Views, or on a slow game heartbeats, are overdue."""
    reduced_rate: float | None = None
    """Views a second, while the server skips ticks because the link cannot carry them all."""


@dataclass(frozen=True)
class Reconnecting:
    """The connection has ended, and the client is joining again. It comes again with each refusal."""

    reason: str = ""
    """What the server last said, if anything."""


@dataclass(frozen=True)
class Reconnected:
    """The client is back, as a new player. Ticks and the numbers of actions may start again from 1."""

    welcome: Welcome
    previous: Goodbye
    """How the last connection ended."""


@dataclass(frozen=True)
class Paused:
    """The client is out of the game, and will not join again until it is told to resume."""

    previous: Goodbye


Reconnection = Reconnecting | Reconnected | Paused
Event = Welcome | Moment[Any] | Told | Named | Answer | Message | Goodbye | ConnectError | Reconnection
