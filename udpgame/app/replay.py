"""Watching a recording, with pause, seek and speed."""

import asyncio
from bisect import bisect_right
from collections.abc import Sequence
from typing import Any

from udpgame.app.content import Hint, Hud
from udpgame.app.interface import Display
from udpgame.app.playhead import Playhead
from udpgame.app.scene_page import ScenePage
from udpgame.app.summary import ExitSummary
from udpgame.app.text import ALARM, BOLD, WARNING, duration_text
from udpgame.games import Line, Moment, Span
from udpgame.storage.replay import Replay, Round

SLOWEST, FASTEST = 1 / 8, 16
SPEED_FACTORS = {"up": 2, "+": 2, "=": 2, "down": 0.5, "-": 0.5}
SEEK_SECONDS = {"left": -5, "right": 5, "page up": -60, "page down": 60}
TENTHS = {str(tenth): tenth for tenth in range(10)} | {"home": 0, "end": 10}
NEXT_ROUND_KEYS, PREVIOUS_ROUND_KEYS = ("n", "]"), ("p", "[")
RESTART_SECONDS = 2
"""Later than this in a round, the key for the previous round goes to the start of this one."""
STEP_SECONDS = 1 / 60
LONGEST_STEP_SECONDS = 0.1
"""On a machine that is too slow for the chosen speed, the replay slows down and the keys still work."""


class ReplayPlayer(ScenePage[ExitSummary]):
    def __init__(self, display: Display, replay: Replay, fastest: float = FASTEST) -> None:
        super().__init__(display, replay.game)
        self._replay = replay
        self._fastest = fastest
        self._paused = False
        self._speed: float = 1
        self._playhead = Playhead(replay, self.observe)
        self.seek(0)

    @property
    def speed(self) -> float:
        return 0 if self._paused or self._playhead.ended else self._speed

    def start(self) -> None:
        self.tasks.create_task(self._play())

    def advance(self, seconds: float) -> None:
        """Let this much real time pass."""
        self._playhead.advance(seconds * self.speed)

    def handle_key(self, key: str, repeat: bool) -> None:
        playhead = self._playhead
        if key == "x":
            self.interrupt()
        elif key in ("space", "enter") and not repeat:
            self._paused = not (playhead.ended or self._paused)
            if playhead.ended:
                self.seek(0)
        elif key in SPEED_FACTORS:
            self._speed = min(max(self._speed * SPEED_FACTORS[key], SLOWEST), self._fastest)
        elif seconds := SEEK_SECONDS.get(key):
            ticks = round(seconds / self._replay.header.period) or (1 if seconds > 0 else -1)
            self._seek_tick(playhead.tick + ticks)
        elif key in TENTHS:
            self.seek(TENTHS[key] / 10)
        elif key in NEXT_ROUND_KEYS:
            self._seek_round([each for each in self._replay.rounds if each.first_tick > playhead.tick][:1])
        elif key in PREVIOUS_ROUND_KEYS:
            before = playhead.tick - RESTART_SECONDS / self._replay.header.period
            rounds = self._replay.rounds
            self._seek_round([each for each in rounds if each.first_tick < before][-1:] or rounds[:1])
        elif key == ",":
            self._paused = True
            self._seek_tick(playhead.tick - 1)
        elif key == ".":
            self._paused = True
            playhead.play_to(playhead.tick + 1)
        else:
            self.pan(key)

    def seek(self, share: float) -> None:
        first, last = self._replay.first_tick, self._replay.last_tick
        self._seek_tick(first + round(share * (last - first)))

    def interrupt(self) -> None:
        self.finish(ExitSummary(failure=str(self._playhead.damage or "")))

    def game_time(self) -> float:
        return self._playhead.now

    def newest(self) -> Moment[Any] | None:
        return self._playhead.moment

    def keys(self) -> Sequence[Hint]:
        return [
            ("space", "pause"),
            ("left/right", "seek"),
            *([("n p", "next, previous round")] if self._replay.rounds else []),
            ("up/down", "speed"),
            ("tab", "follow"),
            (", .", "one tick back, forward"),
            ("0-9", "jump to that tenth"),
            *([("ijkl", "look around")] if self.display.scrolls else []),
        ]

    def hud(self) -> Hud:
        played, total = self._playhead.played_seconds, self._playhead.total_seconds
        state = Span("paused", WARNING) if self._paused else Span(f"{self._speed:g}x", BOLD)
        return Hud(
            title=self.title(self._place()),
            notices=self._end_lines() if self._playhead.ended else (),
            hints=self.hints(),
            status=(state, Span(f" {duration_text(played)}/{duration_text(total)}")),
            progress=played / total if total else 1,
        )

    def _place(self) -> str:
        rounds, tick = self._replay.rounds, self._playhead.tick
        begun = bisect_right(rounds, tick, key=lambda each: each.first_tick)
        if begun and tick <= rounds[begun - 1].last_tick:
            return f"replay, round {rounds[begun - 1].number} of {rounds[-1].number}"
        return "replay"

    def _seek_round(self, found: Sequence[Round]) -> None:
        if found:
            self._seek_tick(found[0].first_tick)

    def _end_lines(self) -> list[Line]:
        damage = self._playhead.damage
        ending = "The end." if self._replay.complete else "The recording was cut off here."
        return [
            (Span(str(damage), ALARM) if damage else Span(ending, BOLD),),
            (Span("space", BOLD), Span(" watch again    "), Span("x", BOLD), Span(" leave")),
        ]

    def _seek_tick(self, tick: int) -> None:
        self.reset_frontend()
        self._playhead.seek(tick)

    async def _play(self) -> None:
        while True:
            before = self.now()
            await asyncio.sleep(STEP_SECONDS if self.speed else LONGEST_STEP_SECONDS)
            self.advance(min(self.now() - before, LONGEST_STEP_SECONDS))
