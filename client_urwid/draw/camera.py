"""Drawing the part of a game's world that fits on the screen, and following its focus."""

import math
import re
from dataclasses import dataclass
from functools import lru_cache

from client_urwid.screen.cells import Cell, Cells, cells_of
from udpgame.games import Scene, Style

CAMERA_MARGIN = 0.35
"""The share of the view kept between the focus and an edge. Within it the world holds still, which is
easier to read than one that moves at every step, and far fewer cells to send."""


@dataclass
class Axis:
    """One direction of the camera, in cells."""

    scale: float = 1
    length: int = 0
    visible: int = 0
    start: int = 0

    def aim(self, extent: float, scale: float, room: int, focus: float | None) -> None:
        length = max(math.ceil(round(extent * scale, 6)), 1)
        visible = min(length, room)
        target = length // 2 if focus is None else math.floor((focus + 0.5) * scale)
        reshaped = (length, visible) != (self.length, self.visible)
        if reshaped or (focus is not None and not self.start <= target < self.start + visible):
            self.start = target - visible // 2
        elif focus is not None:
            margin = int(visible * CAMERA_MARGIN)
            self.start = min(max(self.start, target + margin + 1 - visible), target - margin)
        self.scale, self.length, self.visible = scale, length, visible
        self.start = min(max(self.start, 0), length - visible)

    def to_cell(self, point: float, size: int = 1) -> int:
        """The first visible cell of something `size` cells long that is centred on a point."""
        return math.ceil((point + 0.5) * self.scale - size / 2 - 0.5) - self.start

    def to_world(self, cell: int) -> float:
        return (self.start + cell + 0.5) / self.scale - 0.5

    @property
    def more_before(self) -> bool:
        return self.start > 0

    @property
    def more_after(self) -> bool:
        return self.start + self.visible < self.length


class Camera:
    """Which part of the world is in sight."""

    def __init__(self) -> None:
        self.x = Axis()
        self.y = Axis()

    @property
    def scrolls(self) -> bool:
        return self.x.visible < self.x.length or self.y.visible < self.y.length

    def render(self, scene: Scene, columns: int, rows: int) -> Cells:
        """The scene's entities, in at most this many cells."""
        focus_x, focus_y = scene.focus or (None, None)
        self.x.aim(scene.width, scene.scale[0], columns, focus_x)
        self.y.aim(scene.height, scene.scale[1], rows, focus_y)
        columns, rows = self.x.visible, self.y.visible
        world = Cells(columns, rows)
        for entity in scene.entities:
            top = self.y.to_cell(entity.y, len(entity.art))
            if -len(entity.art) < top < rows:
                width, runs = _opaque_runs(entity.art, entity.style)
                left = self.x.to_cell(entity.x, width)
                if -width < left < columns:
                    for x, y, cells in runs:
                        world.put(left + x, top + y, cells)
        return world


@lru_cache(maxsize=2048)
def _opaque_runs(art: tuple[str, ...], style: Style) -> tuple[int, list[tuple[int, int, tuple[Cell, ...]]]]:
    """The art's width, and (x, y, cells) for each stretch of it between spaces."""
    width, runs = 0, []
    for y, row in enumerate(art):
        x = 0
        for spaces, text in re.findall("( *)([^ ]*)", row):
            x += len(spaces)
            if cells := cells_of(text, style):
                runs.append((x, y, cells))
                x += len(cells)
        width = max(width, x)
    return width, runs
