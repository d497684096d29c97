"""Turning a player's actions into a ship's movement and firing.

A window, or a terminal with the kitty keyboard protocol, knows which keys are down, and says so with
`steer` and `trigger`. Any other terminal reports only presses: one, then silence for 0.25 to 0.66 s, then
11 to 30 a second, and only of the key pressed last. The plain actions (`up`, `fire`...) are made for that:

- A tap looks the same as the start of a hold. So a press moves the ship half of a short step quickly,
  and the other half slowly (coasting), which fills the time until the key repeats begin.
- Each repeat moves the ship only a little further, so it stops soon after the key is released.
- Pressing a second key stops the repeats of the first, whose release can then not be detected. So a
  held arrow moves the ship a fixed distance further, and a firing gun stays on.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

from udpgame.games import STEPS, Action
from udpgame.games.shooter.world import HEIGHT, WIDTH, clamp, row_centre

SPEED = 1.0
REPEAT_TICKS = 3
"""Presses within 0.1 s are key repeats. Usual keyboards repeat faster than this, and fingers tap slower."""
COAST_TICKS = 14
INTERRUPTED_DISTANCE = 8
BURST_TICKS = 21
"""How long one `fire` holds the trigger: longer than the usual delay before a key repeats."""
LONG_AGO = -1000


@dataclass(slots=True)
class Axis:
    at: float
    low: float
    high: float
    step: float
    snap: Callable[[float], float]
    """Rounds a position to the middle of a cell, so that the ship is exactly where a terminal shows it."""
    goal: float = 0
    coast: float = 0
    steering: float = 0
    direction: int = 0
    pressed_at: int = LONG_AGO
    repeating: bool = False

    def __post_init__(self) -> None:
        self.goal = self.at

    def press(self, direction: int, tick: int) -> None:
        self.repeating = direction == self.direction and tick - self.pressed_at <= REPEAT_TICKS
        self.direction, self.pressed_at, self.steering = direction, tick, 0
        if self.repeating:
            reach = max((self.goal - self.at) * direction, REPEAT_TICKS * SPEED)
            self._set_goal(self.at + direction * reach, coast=0)
        else:
            # Quick taps add up. The limits stop an unfinished long move from delaying a reversal.
            ahead = clamp((self.goal - self.at) * direction, -self.step / 2, self.step)
            self._set_goal(self.at + direction * (ahead + self.step), coast=self.step / 2)

    def interrupt(self, tick: int) -> None:
        if self.repeating and tick - self.pressed_at <= REPEAT_TICKS:
            self._set_goal(self.at + self.direction * INTERRUPTED_DISTANCE, coast=self.step / 2)
        self.repeating = False

    def steer(self, steering: float) -> None:
        self.steering, self.goal, self.repeating = steering, self.at, False

    def advance(self) -> None:
        if self.steering:
            self.at = self.goal = clamp(self.at + self.steering * SPEED, self.low, self.high)
        else:
            gap = self.goal - self.at
            speed = clamp(abs(gap) - self.coast, self.coast / COAST_TICKS, SPEED)
            self.at += clamp(gap, -speed, speed)

    def _set_goal(self, goal: float, coast: float) -> None:
        self.goal, self.coast = clamp(self.snap(goal), self.low, self.high), coast


class Controls:
    def __init__(self, x: float, y: float) -> None:
        self.x = Axis(x, 2, WIDTH - 3, step=6, snap=round)
        self.y = Axis(y, 0.5, HEIGHT - 1.5, step=4, snap=row_centre)
        self.locked = False
        self.trigger_held = False
        self.fired_at = self._pulled_at = LONG_AGO

    def apply(self, action: Action, tick: int) -> None:
        if action.name == "steer":
            dx, dy = (clamp(arg, -1, 1) for arg in action.args)
            length = max(math.hypot(dx, dy), 1)
            self.x.steer(dx / length)
            self.y.steer(dy / length)
        elif action.name == "trigger":
            self.trigger_held, self.locked = bool(action.args[0]), False
            # Pulled and released within a tick, as after a lost datagram, it still fires once.
            if self.trigger_held:
                self.fired_at, self._pulled_at = tick - BURST_TICKS + 1, tick
        else:
            self._press(action.name, tick)

    def firing(self, tick: int) -> bool:
        return self.trigger_held or self.locked or tick - self.fired_at < BURST_TICKS

    def advance(self) -> None:
        self.x.advance()
        self.y.advance()

    def _press(self, name: str, tick: int) -> None:
        for axis, direction in zip((self.x, self.y), STEPS.get(name, (0, 0)), strict=True):
            if direction:
                axis.press(direction, tick)
            else:
                axis.interrupt(tick)
        if name == "fire":
            self.fired_at, self.locked = tick, False
        elif self.firing(tick) and not self.trigger_held and tick != self._pulled_at:
            self.locked = True
