"""Bounding boxes, in terminal cells from the top left. A cell is twice as tall as it is wide."""

from collections.abc import Iterable
from typing import NamedTuple

from udpgame.games import STEPS

OPPOSITE = {"up": "down", "down": "up", "left": "right", "right": "left"}
COLUMNS_PER_ROW = 2

CAR_SIZES = {"up": (4, 3), "down": (4, 3), "left": (6, 2), "right": (6, 2)}
"""A car is a body of 4x2 cells, which looks square, and a nose."""
BODY_OFFSETS = {"up": (0, 1), "down": (0, 0), "left": (2, 0), "right": (0, 0)}


class Box(NamedTuple):
    x: int
    y: int
    width: int = 2
    height: int = 1
    """The default size is that of a bomb or a heart."""

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    def moved(self, heading: str, cells: int = 1) -> "Box":
        dx, dy = STEPS[heading]
        return Box(self.x + dx * cells, self.y + dy * cells, self.width, self.height)

    def overlaps(self, other: "Box") -> bool:
        x, y, width, height = other
        return x - self.width < self.x < x + width and y - self.height < self.y < y + height

    def contains(self, other: "Box") -> bool:
        x, y, width, height = other
        return 0 <= x - self.x <= self.width - width and 0 <= y - self.y <= self.height - height


def car_box(x: int, y: int, heading: str) -> Box:
    return Box(x, y, *CAR_SIZES[heading])


def step_length(heading: str) -> int:
    """How long one cell in that direction looks, in columns."""
    return COLUMNS_PER_ROW if STEPS[heading][1] else 1


def fits(box: Box, arena: Box, obstacles: Iterable[Box]) -> bool:
    return arena.contains(box) and not any(map(box.overlaps, obstacles))


def turned(car: Box, heading: str, towards: str, arena: Box, obstacles: list[Box]) -> Box | None:
    """The car's box after a quarter turn, or None if there is no space to turn.

    The body stays in place and only the nose moves, so the turn shows at once and zigzagging is no faster.
    If the nose does not fit, the car moves back by up to the length of the nose.
    """
    (old_x, old_y), (new_x, new_y) = BODY_OFFSETS[heading], BODY_OFFSETS[towards]
    swung = car_box(car.x + old_x - new_x, car.y + old_y - new_y, towards)
    nose = COLUMNS_PER_ROW // step_length(towards)
    places = (swung.moved(towards, -cells) for cells in range(nose + 1))
    return next((place for place in places if fits(place, arena, obstacles)), None)


def behind(car: Box, heading: str) -> Box:
    """Where the car drops a bomb."""
    dx, dy = {"up": (1, 3), "down": (1, -1), "left": (6, 1), "right": (-2, 1)}[heading]
    return Box(car.x + dx, car.y + dy)
