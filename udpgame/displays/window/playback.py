"""A replay, with pause, seek and speed. Its clock is the game's own: a tick's time is tick * period."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pygame

from udpgame.displays.window import palette
from udpgame.displays.window.screen import Click, Input, Press, Screen
from udpgame.displays.window.stage import Stage
from udpgame.displays.window.trim import ALARM, BOLD, DIM, TITLE, Trim, body_of
from udpgame.games import Moment, Span
from udpgame.storage.replay import Replay, ReplayError

SEEK_SECONDS = 5.0
SLOWEST, FASTEST = 1 / 8, 16
LONGEST_FRAME_SECONDS = 0.25
"""A machine that cannot keep up plays more slowly, and does not fall ever further behind."""
KEYS = (
    ("space", "pause"),
    ("←→", "seek"),
    ("+-", "speed"),
    ("tab", "follow"),
    ("0-9", "jump"),
    (", .", "one tick back, on"),
    ("ijkl", "look"),
)


async def play_back(path: Path) -> None:
    with Replay(path) as replay, Screen() as screen:
        playback = Playback(screen, replay)
        await playback.run()
    if playback.damage:
        raise playback.damage


class Playback:
    def __init__(self, screen: Screen, replay: Replay) -> None:
        self.paused = False
        self.speed: float = 1
        self.moment: Moment[Any] | None = None
        self.damage: ReplayError | None = None
        """What is wrong with the file, if playing came upon it. The part before it can still be watched."""
        self._screen = screen
        self._replay = replay
        self._period = replay.header.period
        self._start, self._end = replay.first_tick * self._period, replay.last_tick * self._period
        self.stage = Stage(screen, replay.game)
        self._clock = self._start
        self._moments: Iterator[Moment[Any]] = iter(())
        self._next: Moment[Any] | None = None
        self._seek(self._start)

    async def run(self) -> None:
        screen, drawn_at = self._screen, time.monotonic()
        screen.name(f"replay of {self._replay.header.room}")
        while not screen.closed:
            for input in await screen.inputs():
                if input == Press("x"):
                    return
                self.obey(input)
            if screen.begin_frame():
                before, drawn_at = drawn_at, time.monotonic()
                self.advance(min(drawn_at - before, LONGEST_FRAME_SECONDS))
                self._draw()
                screen.show()

    def obey(self, input: Input) -> None:
        match input:
            case Press("?" | "esc" as key, repeat=False):
                self.stage.helping = key == "?" and not self.stage.helping
            case Press("space", repeat=False) if self._next is None:
                self.paused = False
                self._seek(self._start)
            case Press("space", repeat=False):
                self.paused = not self.paused
            case Press("left" | "right" as key):
                self._seek(self._clock + max(SEEK_SECONDS, self._period) * (1 if key == "right" else -1))
            case Press("+" | "=" | "up"):
                self.speed = min(2 * self.speed, FASTEST)
            case Press("-" | "down"):
                self.speed = max(self.speed / 2, SLOWEST)
            case Press("," | "." as key) if self.moment:
                self.paused = True
                self._seek((self.moment.tick + (1 if key == "." else -1)) * self._period)
            case Press("home" | "end" as key):
                self._jump(key == "end")
            case Press(key) if key in "0123456789":
                self._jump(int(key) / 10)
            case Press(key):
                self.stage.look(key, self.moment)
            case Click(x, y) if (bar := self._bar()).inflate(0, self._screen.letters.row).collidepoint(x, y):
                self._jump((x - bar.left) / bar.width)

    def advance(self, seconds: float) -> None:
        if not self.paused:
            # A little past the end, so that the last glide arrives.
            self._clock = min(self._clock + seconds * self.speed, self._end + 2 * self._period)
        while self._next and (self._next.tick * self._period <= self._clock or not self.moment):
            self.moment, self._next = self._next, self._read()
            self.stage.observe(self.moment, self._clock)

    def _jump(self, share: float) -> None:
        self._seek(self._start + share * (self._end - self._start))

    def _seek(self, clock: float) -> None:
        tick = round(min(max(clock, self._start), self._end) / self._period)
        self._clock = tick * self._period
        self._moments = self._replay.moments(start=tick)
        self.moment, self._next = None, self._read()
        self.stage.forget()
        self.advance(0)

    def _read(self) -> Moment[Any] | None:
        try:
            return next(self._moments, None)
        except ReplayError as error:
            self.damage = error
            return None

    def _bar(self) -> pygame.Rect:
        body = body_of(self._screen)
        return pygame.Rect(body.left, body.bottom + 4, body.width, 4)

    def _draw(self) -> None:
        replay, played, whole = (
            self._replay,
            min(self._clock, self._end) - self._start,
            self._end - self._start,
        )
        state = "the end" if self._next is None else "paused" if self.paused else f"{self.speed:g}x"
        trim = Trim(
            title=(Span(replay.game.name, TITLE), Span("  replay", DIM)),
            status=(Span(state, BOLD), Span(f"  {_minutes(played)} / {_minutes(whole)}", DIM)),
            hints=(("?", "help"), ("x", "leave")),
            notes=[(Span(str(self.damage), ALARM),)] if self.damage and not self._next else (),
        )
        self.stage.draw(self.moment, self._clock, trim, KEYS)
        bar = self._bar()
        self._screen.surface.fill(palette.RAISED, bar)
        bar.width = round(bar.width * played / whole) if whole else bar.width
        self._screen.surface.fill(palette.ACCENT, bar)


def _minutes(seconds: float) -> str:
    return f"{int(seconds) // 60}:{int(seconds) % 60:02}"
