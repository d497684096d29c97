"""What the operator decides."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from udpgame.games.registry import DEFAULT_GAME
from udpgame.protocol.delivery import Delivery
from udpgame.protocol.policy import MakePolicy


@dataclass(frozen=True)
class Limits:
    players_per_room: int = 1024
    rooms: int = 1000
    connections: int = 10_000
    connections_per_address: int = 64
    rooms_per_address: int = 4
    stored_rooms: int = 1000

    @property
    def address_scale(self) -> int:
        """An address that may hold more connections may also join more often: all may return at once."""
        return math.ceil(self.connections_per_address / Limits.connections_per_address)


@dataclass(frozen=True)
class Settings:
    seed: str = "0"
    game: str = DEFAULT_GAME
    """The game of the default room."""
    options: Mapping[str, Mapping[str, object]] = field(default_factory=dict)
    """By game, then by option, as `parse_options` returns them."""
    timeout: float = 10.0
    secret: bytes = field(default=b"", repr=False)
    forwarding_key: bytes = field(default=b"", repr=False)
    """Up to 32 bytes. A JOIN that proves this key may name the address to which limits are applied."""
    bots: int = 0
    """The server's bots for each room, unless whoever opens it asks for another number."""
    delivery: Delivery = Delivery.ADAPTIVE
    back_off: bool = True
    """Congestion control. It is off only in the lab, to show what happens without it."""
    make_policy: MakePolicy | None = None
    """In the lab: a student's delivery policy, in place of the built-in one."""
    record: bool = False
    """Whether each tick is reported as a `Ticked` event."""
    log_rejections: bool = False
    """Whether dropped datagrams are reported as `DatagramRejected` events."""
    keep_rooms_seconds: float = 86_400
    """How long a named room is stored after its last use."""
    limits: Limits = Limits()
    default_room: str = ""
    """If given, the named room for whoever asks for no room, and for no other game than `game`."""
