"""One car: its speed, and what a crash costs it."""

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
    calm_seconds: float = 0
    """Since it last crashed or braked."""
    columns_due: float = 0
    """Distance driven and not yet shown, since a car moves by whole cells."""
    turn_due: str | None = None
    bombs_due: int = 0
    """A turn or a bomb that finds no room waits for it, so that no key is lost."""

    @property
    def speed(self) -> int:
        return bisect_right(SECONDS_TO_SPEED, round(self.calm_seconds, 6)) if self.health else 0
