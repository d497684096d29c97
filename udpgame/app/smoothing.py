"""Hiding a small correction of the player's predicted position, by spreading it over several frames."""

import math
from dataclasses import replace

from udpgame.games import Scene

SMOOTHING_SECONDS = 0.15
"""A ship that moves a cell a tick only slows down while a correction is spread over this long."""
SNAP_CELLS = 4.5
"""A larger error is corrected at once: gliding that far would show the player where they never were."""


class Smoother:
    """The player's position is the scene's `focus`."""

    def __init__(self) -> None:
        self._offset = 0j
        self._since = -math.inf
        self._entities: set[int] = set()

    def correct(self, before: Scene, after: Scene, now: float) -> float | None:
        """Take one tick as it was predicted before a snapshot, and after. Returns the correction in cells."""
        if not (before.focus and after.focus):
            return None
        error = complex(*before.focus) - complex(*after.focus)
        if error:
            # Whatever was corrected by the same amount, such as a ship's flame, belongs to the player.
            old = {entity.id: complex(entity.x, entity.y) for entity in before.entities}
            self._entities = {
                entity.id
                for entity in after.entities
                if entity.id in old and abs(old[entity.id] - complex(entity.x, entity.y) - error) < 1e-6
            }
            offset = self._remaining(now) + error
            glides = after.smooth and _cells(offset, after) <= SNAP_CELLS
            self._offset, self._since = offset if glides else 0j, now
        return _cells(error, after)

    def apply(self, scene: Scene, now: float) -> Scene:
        if not (scene.focus and (offset := self._remaining(now))):
            return scene
        dx, dy = offset.real, offset.imag
        entities = tuple(
            entity._replace(x=entity.x + dx, y=entity.y + dy) if entity.id in self._entities else entity
            for entity in scene.entities
        )
        return replace(scene, entities=entities, focus=(scene.focus[0] + dx, scene.focus[1] + dy))

    def _remaining(self, now: float) -> complex:
        return self._offset * max(0, 1 - (now - self._since) / SMOOTHING_SECONDS)


def _cells(distance: complex, scene: Scene) -> float:
    """Terminal columns or rows, whichever is more."""
    return max(abs(distance.real) * scene.scale[0], abs(distance.imag) * scene.scale[1])
