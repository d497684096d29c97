"""How a game's state becomes bytes at the server, and a view at the client."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import ClassVar, Generic, NamedTuple, TypeVar

from udpgame.games.rules import Rules

R = TypeVar("R", bound=Rules)
V = TypeVar("V")


class Snapshot(NamedTuple):
    """One tick, as one connection gets it."""

    tick: int
    shared: bytes
    private: bytes = b""
    """This player's own part, or the spectators' part."""
    static: bytes = b""
    """Data that rarely changes, fetched apart, in the version that this tick needs."""
    spectator: bool = False


class Codec(ABC, Generic[R, V]):
    """Stateless. Only `encode`, `decode`, `to_json` and `scores` are required."""

    version: ClassVar[int] = 1
    """Names the byte layout in welcomes and replays."""

    @abstractmethod
    def encode(self, rules: R) -> bytes:
        """The part that the whole room shares. Called once a tick."""

    def encode_private(self, rules: R, player: int) -> bytes:
        """The part for one player alone, also called for one who was ended in this tick."""
        return b""

    def encode_spectator(self, rules: R) -> bytes:
        """What spectators and replays get in place of a private part."""
        return b""

    def static_version(self, rules: R) -> int:
        """0 for no static data; otherwise 1 to 65,535, and different whenever that data changes."""
        return 0

    def encode_static(self, rules: R, spectator: bool) -> bytes:
        return b""

    @abstractmethod
    def decode(self, snapshot: Snapshot) -> V:
        """A frozen view. Malformed bytes may raise ValueError, LookupError or struct.error."""

    @abstractmethod
    def to_json(self, view: V) -> dict[str, object]:
        """The game's keys of a `snapshot` event in `--display json`."""

    @abstractmethod
    def scores(self, view: V, me: int) -> Mapping[int, float]:
        """The score of each player in the view, by id. The client fetches these players' names."""
