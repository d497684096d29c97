"""What the core tells its driver, for the log, the score table, the stored rooms and the replays."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from udpgame.games import Snapshot
from udpgame.protocol.messages import Goodbye
from udpgame.server.addresses import Address, Host
from udpgame.server.overload import Measures
from udpgame.server.tally import Key, Totals


@dataclass(frozen=True)
class Joined:
    room: str
    player: int
    """0 for a spectator."""
    name: str
    ip: str


@dataclass(frozen=True)
class Departed:
    room: str
    player: int
    name: str
    goodbye: Goodbye


@dataclass(frozen=True)
class WrongSecret:
    ip: str
    """The handshake has proven it, so it is not a forged address."""


@dataclass(frozen=True)
class PasswordGuessed:
    """Somebody gave a wrong password for a room."""

    ip: str
    room: str


@dataclass(frozen=True)
class Scored:
    """A result to store. The server's own bots never earn one."""

    game: str
    room: str
    name: str
    score: float
    challenge: str


@dataclass(frozen=True)
class RoomStarted:
    """It has its first connection, and starts to tick."""

    room: str
    game: str
    codec: int
    period: float


@dataclass(frozen=True)
class Ticked:
    """What a spectator would get. `snapshot.static` and `names` are the same objects until they change."""

    room: str
    snapshot: Snapshot
    names: Mapping[int, str]
    round: int = 0
    """0 between rounds, and otherwise a number that changes with each round."""
    public: bool = True
    """Whether a stranger would be allowed to watch this tick."""


@dataclass(frozen=True)
class RoomStopped:
    """Its last connection has gone."""

    room: str


@dataclass(frozen=True)
class RoomFailed:
    """An exception has closed this room, and no other."""

    room: str
    error: Exception
    culprit: Literal["game", "server"]


@dataclass(frozen=True)
class RoomRecord:
    """All that is needed to open a named room again. It never changes, so another thread may read it."""

    name: str
    game: str
    bots: int
    """As its opener asked. Negative leaves it to the server."""
    opener: Host
    totals: Totals
    occupied: bool
    used_at: float
    host: Key | None = None
    password: str = field(default="", repr=False)
    admitted: tuple[Key, ...] = ()
    """Those who need no password."""
    wins_needed: int = 0
    """0 unless the host has chosen a match."""
    rounds_played: int = 0
    last_winner: str = ""


@dataclass(frozen=True)
class RoomStored:
    """It replaces any earlier record of that name."""

    record: RoomRecord


@dataclass(frozen=True)
class RoomForgotten:
    room: str


@dataclass(frozen=True)
class LoadChanged:
    """The server has changed what it does about its load."""

    load: float
    measures: Measures


@dataclass(frozen=True)
class DatagramRejected:
    address: Address
    text: str
    left_out: int
    """How many were dropped without a report since the last one."""


Event = (
    DatagramRejected
    | LoadChanged
    | Joined
    | Departed
    | WrongSecret
    | PasswordGuessed
    | Scored
    | RoomStarted
    | Ticked
    | RoomStopped
    | RoomFailed
    | RoomStored
    | RoomForgotten
)


@dataclass
class Counters:
    ticks: int = 0
    ticks_skipped: int = 0
    joins: int = 0
    evictions: int = 0
    rejections: Counter[str] = field(default_factory=Counter)
    """Datagrams dropped and joins refused, by cause."""
