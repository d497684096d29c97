"""The entities that the events have told of, and where each one is between two snapshots."""

from dataclasses import dataclass

from udpgame.displays.entities import Create, Dead, Event

GLIDE_PERIODS = 1.5
"""A move is spread over this long. The extra half keeps things moving when a snapshot comes late."""
LONGEST_GLIDE_SECONDS = 0.3


@dataclass(slots=True)
class Actor:
    looks: Create
    born: float
    """When its animation began."""
    start: complex
    end: complex
    moved: float
    glide: float = 0.0

    def position(self, now: float) -> complex:
        if now >= self.moved + self.glide:
            return self.end
        return self.start + (self.end - self.start) * (now - self.moved) / self.glide


class Cast:
    def __init__(self) -> None:
        self.actors: dict[int, Actor] = {}

    def apply(self, events: list[Event], now: float, period: float, stride: float) -> None:
        """A move of up to `stride` units is a glide. A longer one, such as a respawn, is a jump."""
        for event in events:
            if isinstance(event, Dead):
                del self.actors[event.id]
                continue
            point = complex(event.x, event.y)
            if isinstance(event, Create):
                actor = self.actors.setdefault(event.id, Actor(event, now, point, point, now))
                if event.object_type != actor.looks.object_type:
                    actor.born = now
                actor.looks = event
            if (actor := self.actors[event.id]).end != point:
                # Something slow steps only every few ticks, and should take that long over each step.
                since = now - actor.moved
                glide = max(GLIDE_PERIODS * period, since if since < LONGEST_GLIDE_SECONDS else 0)
                actor.start = actor.position(now)
                actor.glide = min(glide, LONGEST_GLIDE_SECONDS) if abs(point - actor.end) <= stride else 0
                actor.end, actor.moved = point, now
