"""The four directions: as steps, as sprite rotations, and as keys. y counts from the top."""

from collections.abc import Mapping

STEPS: Mapping[str, tuple[int, int]] = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
"""Snapshots carry a direction as its index here, so the order is fixed."""

ROTATIONS: Mapping[str, int] = {"up": 0, "down": 180, "left": 270, "right": 90}
"""The `Entity.rotation` of a sprite that was drawn facing up."""

ARROW_KEYS: Mapping[str, str] = {
    **{direction: direction for direction in STEPS},
    "i": "up",
    "j": "left",
    "k": "down",
    "l": "right",
}
