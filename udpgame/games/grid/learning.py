"""grid as a learning agent sees it. Everything is relative to its player, so the board may have any size."""

from array import array

from udpgame.games import STEPS, Learning, Moment
from udpgame.games.grid.board import SHOT_RANGE
from udpgame.games.grid.codec import GridView

REACH = SHOT_RANGE + 1
"""A rival who is further than this, on either axis, cannot hit the player after one move."""
SIDE = 2 * REACH + 1
FAR = 8
"""Cells. This distance, and any greater one, is observed as 1."""
FACINGS = {facing: index for index, facing in enumerate(STEPS)}
WALLS, NEAREST, WINDOW = 4, 8, 10
"""Where each part starts. The player's own facing is first."""
ZEROS = array("f", [0]) * (WINDOW + len(FACINGS) * SIDE * SIDE)
"""NumPy converts an array much faster than a list."""


def is_playing(moment: Moment[GridView]) -> bool:
    return moment.view.player(moment.me) is not None


def observe(moment: Moment[GridView]) -> "array[float]":
    view, values = moment.view, ZEROS[:]
    me = view.player(moment.me)
    assert me
    _, x, y, facing, _ = me
    values[FACINGS[facing]] = 1
    for index, cells in enumerate((y, view.size - 1 - y, x, view.size - 1 - x), WALLS):
        values[index] = cells / FAR if cells < FAR else 1
    offsets = []
    for rival in view.players:
        if rival is not me:
            dx, dy = rival.x - x, rival.y - y
            offsets.append((abs(dx) + abs(dy), dx, dy))
            if -REACH <= dx <= REACH and -REACH <= dy <= REACH:
                values[WINDOW + (FACINGS[rival.facing] * SIDE + dy + REACH) * SIDE + dx + REACH] = 1
    if offsets:
        _, dx, dy = min(offsets)
        scale = max(FAR, abs(dx), abs(dy))
        values[NEAREST], values[NEAREST + 1] = dx / scale, dy / scale
    return values


LEARNING = Learning(actions=(None, *STEPS, "fire"), is_playing=is_playing, observe=observe)
