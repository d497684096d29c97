"""Where each entity is drawn between two snapshots."""

from dataclasses import dataclass

from udpgame.displays.entities import Create, Dead, Event

MOVE_PERIODS = 1.5
"""A move is spread over this long. The extra half keeps things moving when a snapshot comes late."""
LONGEST_MOVE_SECONDS = 0.3


@dataclass(slots=True)
class Track:
    appearance: Create
    animation_start: float
    start: complex
    end: complex
    moved_at: float
    duration: float = 0.0

    def position(self, now: float) -> complex:
        if now >= self.moved_at + self.duration:
            return self.end
        return self.start + (self.end - self.start) * (now - self.moved_at) / self.duration


class Interpolator:
    def __init__(self) -> None:
        self.tracks: dict[int, Track] = {}

    def apply(self, events: list[Event], now: float, period: float, max_distance: float) -> None:
        """A move of up to `max_distance` is interpolated. A longer one, such as a respawn, is a jump."""
        for event in events:
            if isinstance(event, Dead):
                del self.tracks[event.id]
                continue
            point = complex(event.x, event.y)
            if isinstance(event, Create):
                track = self.tracks.setdefault(event.id, Track(event, now, point, point, now))
                if event.object_type != track.appearance.object_type:
                    track.animation_start = now
                track.appearance = event
            if (track := self.tracks[event.id]).end != point:
                # Something slow, or anything on a slow link, steps only every few ticks. Each step should
                # take that long, and nearly as long as the last, in case the gaps are uneven.
                since = now - track.moved_at
                duration = max(
                    MOVE_PERIODS * period, since if since < LONGEST_MOVE_SECONDS else 0, 0.9 * track.duration
                )
                track.start = track.position(now)
                track.duration = (
                    min(duration, LONGEST_MOVE_SECONDS) if abs(point - track.end) <= max_distance else 0
                )
                track.end, track.moved_at = point, now
