"""One car: its speed, and the damage that it takes in a crash."""

from bisect import bisect_right
from dataclasses import dataclass
from typing import Literal

from udpgame.games.crash.geometry import Box

FULL_HEALTH = 100
TOP_SPEED = 5
SECONDS_TO_SPEED = (0, 3, 5, 7, 9)
"""How long a car must drive without a crash to reach each speed."""
COLUMN_SECONDS = 0.15
"""The time to cover a column at speed 1."""
MAX_SIDE_DAMAGE = 24

Part = Literal["front", "rear", "side"]


def damage(part: Part, own_speed: int, other_speed: int = 0) -> int:
    match part:
        case "front":
            return 4 * own_speed
        case "rear":
            return 2 * (TOP_SPEED - own_speed)
        case "side":
            return min(6 * other_speed, MAX_SIDE_DAMAGE)


@dataclass(slots=True, eq=False)
class Car:
    player: int
    number: int
    """From 1 to 5. It gives the car its colour."""
    human: bool
    box: Box
    heading: str
    health: int = FULL_HEALTH
    points: int = 0
    bombs: int = 1
    next_bomb_at: float = 0
    accelerating_seconds: float = 0
    """The time since the car last crashed or braked."""
    pending_columns: float = 0
    """Distance that is not yet added to the position, because a car moves by whole cells."""
    pending_turn: str | None = None
    pending_bombs: int = 0
    """A turn or a bomb waits until there is space for it, so that no key press is lost."""

    @property
    def speed(self) -> int:
        return bisect_right(SECONDS_TO_SPEED, round(self.accelerating_seconds, 6)) if self.health else 0
