"""What an exported replay shows, and when: the chosen parts of a recording, joined end to end."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from udpgame.app.content import GameContent, Hud
from udpgame.app.text import DIM
from udpgame.games import Frontend, Moment, Span, Viewport
from udpgame.storage.replay import Replay

VIEWPORT = Viewport(78, 24, pixels=True)
SHORTEST_FRAME_SECONDS = 1 / 40
"""A game that ticks faster than this has some of its ticks left out."""
LEAD_IN_SECONDS = 10
"""A frontend is given this much before a clip starts, for things that it remembers, such as recent kills."""


class Clip(NamedTuple):
    title: str
    """Empty unless the clip starts a round."""
    ticks: range
    earliest: int = 0
    """The frontend is given no tick before this, so that it remembers nothing of the previous round."""


class Timeline:
    """`start` and `end` are seconds into the recording."""

    def __init__(self, replay: Replay, start: float, end: float, keep_waiting: bool) -> None:
        self._replay = replay
        self._period = period = replay.header.period
        first = replay.first_tick + math.ceil(round(start / period, 6))
        stop = (
            replay.first_tick
            + math.floor(round(min(end / period, replay.last_tick - replay.first_tick), 6))
            + 1
        )
        rounds = [
            Clip(f"Round {number}", ticks, first_tick)
            for number, first_tick, last_tick in replay.rounds
            if (ticks := range(max(first_tick, first), min(last_tick + 1, stop)))
        ]
        self._clips = rounds if rounds and not keep_waiting else [Clip("", range(first, stop))]
        self.rounds = [(clip.title, self._seconds_at(clip.ticks.start)) for clip in rounds]
        self.seconds = self._seconds_at(stop)
        self.skipped_seconds = (stop - first) * period - self.seconds

    def __iter__(self) -> Iterator[tuple[float, GameContent]]:
        for number, (_, ticks, earliest) in enumerate(self._clips):
            offset = self._seconds_at(ticks.start) - ticks.start * self._period
            for now, content in self._play(ticks, earliest, number):
                yield now + offset, content

    def _seconds_at(self, tick: int) -> float:
        earlier = sum(len(range(ticks.start, min(ticks.stop, tick))) for _, ticks, _ in self._clips)
        return round(earlier * self._period, 3)

    def _play(self, ticks: range, earliest: int, seeks: int) -> Iterator[tuple[float, GameContent]]:
        """Times are on the game's own clock, on which a tick's time is tick * period."""
        frontend = self._replay.game.frontend()
        drawn_at, last = -math.inf, None
        for moment in self._replay.moments(
            max(ticks.start - round(LEAD_IN_SECONDS / self._period), earliest)
        ):
            if moment.tick >= ticks.stop:
                return
            now = moment.tick * self._period
            # A brief effect, such as a shot, can end between two ticks.
            while (
                last
                and (expires := last[1].scene.expires)
                and drawn_at + SHORTEST_FRAME_SECONDS < expires < now
            ):
                drawn_at, last = expires, (last[0], self._content(frontend, last[0], expires, seeks))
                yield expires, last[1]
            frontend.observe(moment, now)
            if moment.tick in ticks and (
                now >= drawn_at + SHORTEST_FRAME_SECONDS or moment.tick == ticks[-1]
            ):
                drawn_at, last = now, (moment, self._content(frontend, moment, now, seeks))
                yield now, last[1]

    def _content(self, frontend: Frontend[Any], moment: Moment[Any], now: float, seeks: int) -> GameContent:
        header = self._replay.header
        hud = Hud(title=(Span(header.game), Span(f" · {header.room} · {header.started[:10]}", DIM)))
        scene = frontend.scene(moment, VIEWPORT, now)
        return GameContent(self._replay.game.name, scene, hud, frontend.has_panels, self._period, seeks)
