"""A grid opponent that chases players, avoids lines of fire, and reacts about as fast as a human."""

import random

from udpgame.games import STEPS, Moment
from udpgame.games.grid.board import Cell, ahead, line_of_fire, on_board
from udpgame.games.grid.codec import GridView, PlayerView

AIM_SECONDS = (0.25, 0.65)
"""The delay between having a target in range and firing. A human who is ready can fire first."""
STEP_SECONDS = (0.2, 0.55)
GRACE_SECONDS = 2.0
"""The bot ignores a new player for this long, while they look for their position on the board."""
MISTAKE_CHANCE = 0.2
"""The chance that a step ignores the lines of fire. Without such mistakes it could not be ambushed."""
NEAREST_CONSIDERED = 6


class GridBot:
    def __init__(self, generator: random.Random) -> None:
        self._random = generator
        self._first_seen: dict[int, float] = {}
        self._step_at = 0.0
        self._fire_at: float | None = None

    def __call__(self, moment: Moment[GridView]) -> str | None:
        view, now = moment.view, moment.tick * moment.period
        self._first_seen = {player.id: self._first_seen.get(player.id, now) for player in view.players}
        me = view.player(moment.me)
        if me is None or moment.pending:
            return None
        rivals = sorted((p for p in view.players if p is not me), key=lambda p: _distance(p.cell, me.cell))
        rivals = rivals[:NEAREST_CONSIDERED]
        targets = [rival for rival in rivals if now - self._first_seen[rival.id] >= GRACE_SECONDS]

        if any(rival.cell in line_of_fire(me.cell, me.facing, view.size) for rival in targets):
            self._fire_at = self._fire_at or now + self._random.uniform(*AIM_SECONDS)
        if self._fire_at is not None:
            # Once it has decided, it fires even if the target has stepped away, so it can be dodged.
            if now + moment.period < self._fire_at:
                return None
            self._fire_at = None
            return "fire"

        if now < self._step_at:
            return None
        self._step_at = now + self._random.uniform(*STEP_SECONDS)
        return self._choose_step(view.size, me, rivals, targets)

    def _choose_step(
        self, size: int, me: PlayerView, rivals: list[PlayerView], targets: list[PlayerView]
    ) -> str:
        taken = {rival.cell for rival in rivals}
        covered = {cell for rival in rivals for cell in line_of_fire(rival.cell, rival.facing, size)}
        careless = self._random.random() < MISTAKE_CHANCE

        def rating(direction: str) -> float:
            cell = ahead(me.cell, direction)
            if cell in taken or not on_board(cell, size):
                cell = me.cell
            aims = any(rival.cell in line_of_fire(cell, direction, size) for rival in targets)
            exposed = cell in covered and not careless
            gap = _distance(cell, targets[0].cell) if targets else 0
            idle = cell == me.cell and not aims
            return 4 * aims - 7 * exposed - gap - 2 * idle + self._random.uniform(0, 2.5)

        return max(STEPS, key=rating)


def _distance(a: Cell, b: Cell) -> int:
    return abs(a[0] - b[0]) + abs(a[1] - b[1])
