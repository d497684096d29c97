"""A recording, with pause, seek and speed."""

import asyncio
from collections.abc import Iterator
from typing import Any

from client_urwid.menus.widgets import Hints
from client_urwid.play.page import ScenePage
from client_urwid.play.stage import Trim
from client_urwid.screen.cells import ACCENT, ALARM, BOLD, DIM, WARNING
from client_urwid.screen.local import local_terminal
from client_urwid.screen.terminal import FRAME_SECONDS, Terminal
from udpgame.games import Line, Moment, Span
from udpgame.storage.replay import Replay, ReplayError

SLOWEST, FASTEST = 1 / 8, 16
SEEK_SECONDS = {"left": -5, "j": -5, "right": 5, "l": 5, "page up": -60, "page down": 60}
SPEED_FACTORS = {"up": 2, "i": 2, "+": 2, "=": 2, "down": 0.5, "k": 0.5, "-": 0.5}
STEP_TICKS = {",": -1, ".": 1}
TENTHS = {str(tenth): tenth for tenth in range(10)} | {"home": 0, "end": 10}
BAR_COLUMNS = 10
LONGEST_STRIDE_SECONDS = 0.1
"""On a machine too slow for the speed asked, the replay slows down and the keys still answer."""


async def watch_replay(replay: Replay, classic: bool) -> str:
    """Returns what is wrong with the file, if playing came upon anything."""
    with local_terminal(classic) as terminal:
        page = ReplayPage(terminal, replay)
        await page.run()
    return page.damage


class ReplayPage(ScenePage[None]):
    def __init__(self, terminal: Terminal, replay: Replay) -> None:
        super().__init__(terminal, replay.game)
        self.damage = ""
        self._replay = replay
        self._period = replay.header.period
        self._chosen_speed = 1.0
        self._paused = False
        self._position = float(replay.first_tick)
        self._moments: Iterator[Moment[Any]] = iter(())
        self._shown: Moment[Any] | None = None
        self._upcoming: Moment[Any] | None = None
        self._seek(replay.first_tick)

    async def run(self) -> None:
        self.start(self._roll())
        await self.terminal.show(self)

    @property
    def speed(self) -> float:
        return 0 if self._paused or not self._upcoming else self._chosen_speed

    def game_time(self) -> float:
        return self._position * self._period

    def newest(self) -> Moment[Any] | None:
        return self._shown

    def interrupt(self) -> None:
        self.finish(None)

    def act(self, key: str) -> None:
        first, last = self._replay.first_tick, self._replay.last_tick
        if key == "x":
            self.finish(None)
        elif key in ("space", "enter"):
            self._paused = bool(self._upcoming) and not self._paused
            if not self._upcoming:
                self._seek(first)
        elif key in SEEK_SECONDS:
            ticks = round(SEEK_SECONDS[key] / self._period) or (1 if SEEK_SECONDS[key] > 0 else -1)
            self._seek(int(self._position) + ticks)
        elif key in TENTHS:
            self._seek(first + (last - first) * TENTHS[key] // 10)
        elif key in SPEED_FACTORS:
            self._chosen_speed = min(max(self._chosen_speed * SPEED_FACTORS[key], SLOWEST), FASTEST)
        elif key in STEP_TICKS:
            self._paused = True
            (self._advance if key == "." else self._seek)(int(self._position) + STEP_TICKS[key])

    def keys(self) -> Hints:
        return [
            ("space", "pause"),
            ("left/right", "seek"),
            ("up/down", "speed"),
            ("tab", "follow"),
            (", .", "one tick back, on"),
            ("0-9", "jump to that tenth"),
        ]

    def trim(self) -> Trim:
        notes: list[Line] = []
        if not self._upcoming:
            ending = "The end." if self._replay.complete else "The recording was cut off here."
            notes = [
                (Span(self.damage, ALARM) if self.damage else Span(ending, BOLD),),
                (Span("space", BOLD), Span(" watch again    "), Span("x", BOLD), Span(" leave")),
            ]
        return Trim(self.title("replay"), notes, hints=self.hints(), status=self._progress())

    def _progress(self) -> Line:
        done, whole = (
            self._position - self._replay.first_tick,
            self._replay.last_tick - self._replay.first_tick,
        )
        filled = round(BAR_COLUMNS * done / max(whole, 1))
        pace = Span("paused", WARNING) if self._paused else Span(f"{self._chosen_speed:g}x", BOLD)
        times = f" {_clock(done * self._period)}/{_clock(whole * self._period)}"
        return pace, Span(" " + "━" * filled, ACCENT), Span("─" * (BAR_COLUMNS - filled), DIM), Span(times)

    async def _roll(self) -> None:
        while True:
            before = self.now()
            await asyncio.sleep(FRAME_SECONDS if self.speed else LONGEST_STRIDE_SECONDS)
            if self.speed:
                elapsed = min(self.now() - before, LONGEST_STRIDE_SECONDS)
                self._advance(self._position + elapsed * self.speed / self._period)

    def _seek(self, tick: int) -> None:
        tick = min(max(tick, self._replay.first_tick), self._replay.last_tick)
        self.frontend = self.game.frontend()  # A frontend is promised that ticks only rise.
        self._moments = self._replay.moments(start=tick)
        self._upcoming = self._read()
        self._advance(self._upcoming.tick if self._upcoming else tick)

    def _advance(self, position: float) -> None:
        self._position = min(position, self._replay.last_tick)
        while self._upcoming and self._upcoming.tick <= position:
            self._shown, self._upcoming = self._upcoming, self._read()
            self.observe(self._shown)

    def _read(self) -> Moment[Any] | None:
        try:
            return next(self._moments, None)
        except ReplayError as error:
            self.damage = str(error)
            return None


def _clock(seconds: float) -> str:
    return f"{int(seconds) // 60}:{int(seconds) % 60:02}"
