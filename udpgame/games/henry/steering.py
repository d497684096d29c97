"""Steering with the arrow keys. The rules know only waypoints, so each press adds one a short way on."""

from collections import deque

from udpgame.games import STEPS, Moment
from udpgame.games.henry.codec import EaterView, HenryView
from udpgame.games.henry.field import HEIGHT, MAX_WAYPOINTS, WIDTH, speed

LEAD_TICKS = 3
"""A press makes the route last this long. A waypoint cannot be cancelled, so more would delay each turn,
and less would stop the player before a held key starts to repeat."""
MOST_QUEUED = 12
"""Waypoints. More than this build up only in an outage, when the player cannot see where they lead."""


class Steering:
    def __init__(self) -> None:
        self.points: deque[complex] = deque(maxlen=MAX_WAYPOINTS)
        """The waypoints that it has made lately."""
        self._held: list[str] = []
        self._direction = 0j
        self._arrives_in_tick = 0

    def press(self, key: str, held: bool, moment: Moment[HenryView], me: EaterView) -> complex | None:
        """The waypoint to add, if any. Two keys that are held together go diagonally."""
        self._held = [*(other for other in self._held if held and other != key), key]
        x = y = 0
        for step_x, step_y in map(STEPS.__getitem__, self._held):
            x, y = step_x or x, step_y or y
        direction = complex(x, y) / abs(complex(x, y))

        queued = max(self._arrives_in_tick - moment.tick, 0)
        ticks = max(LEAD_TICKS - queued, int(direction != self._direction))
        unconfirmed = [complex(*action.args) for action in moment.pending if action.name == "goto"]
        route = [me.position, *me.waypoints, *unconfirmed]
        if not ticks or len(route) > MOST_QUEUED:
            return None
        # A little short, or rounding would leave a remainder that takes a whole tick.
        point = route[-1] + direction * (ticks * speed(me.radius) - 1)
        point = complex(round(min(max(point.real, 0), WIDTH)), round(min(max(point.imag, 0), HEIGHT)))
        if abs(point - route[-1]) < 1:
            return None
        self._direction, self._arrives_in_tick = direction, moment.tick + queued + ticks
        self.points.append(point)
        return point

    def release(self, key: str) -> None:
        self._held = [other for other in self._held if other != key]
