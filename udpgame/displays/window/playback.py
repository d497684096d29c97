"""A replay in the window, with a progress bar that can be clicked."""

import time
from pathlib import Path
from typing import Any

import pygame

from udpgame.displays.playhead import Playhead
from udpgame.displays.text import ACCENT, ALARM, BOLD, DIM, duration_text
from udpgame.displays.window import palette
from udpgame.displays.window.screen import Click, Input, Press, Screen
from udpgame.displays.window.stage import Stage
from udpgame.displays.window.trim import Trim, body_of
from udpgame.games import Moment, Span
from udpgame.storage.replay import Replay

OVERRUN_TICKS = 2
"""The clock runs a little past the end, so that the last glide arrives."""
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
    if playback.playhead.damage:
        raise playback.playhead.damage


class Playback:
    def __init__(self, screen: Screen, replay: Replay) -> None:
        self._screen = screen
        self._replay = replay
        self.stage = Stage(screen, replay.game)
        self.playhead = Playhead(replay, self._observe, self.stage.forget)
        self.playhead.jump(0)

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
                self.playhead.advance(min(drawn_at - before, LONGEST_FRAME_SECONDS), OVERRUN_TICKS)
                self._draw()
                screen.show()

    def obey(self, input: Input) -> None:
        match input:
            case Press("?" | "esc" as key, repeat=False):
                self.stage.helping = key == "?" and not self.stage.helping
            case Press("space", repeat=True):
                pass
            case Press("."):
                # A seek, because the clock stops, and would leave a glide halfway.
                self.playhead.paused = True
                self.playhead.seek(self.playhead.tick + 1)
            case Press(key):
                if not self.playhead.press(key):
                    self.stage.look(key, self.playhead.moment)
            case Click(x, y) if (bar := self._bar()).inflate(0, self._screen.letters.row).collidepoint(x, y):
                self.playhead.jump((x - bar.left) / bar.width)

    def _observe(self, moment: Moment[Any]) -> None:
        self.stage.observe(moment, self.playhead.now)

    def _bar(self) -> pygame.Rect:
        body = body_of(self._screen)
        return pygame.Rect(body.left, body.bottom + 4, body.width, 4)

    def _draw(self) -> None:
        playhead = self.playhead
        played, total = playhead.played_seconds, playhead.total_seconds
        state = "the end" if playhead.ended else "paused" if playhead.paused else f"{playhead.speed:g}x"
        trim = Trim(
            title=(Span(self._replay.game.name, ACCENT), Span("  replay", DIM)),
            status=(Span(state, BOLD), Span(f"  {duration_text(played)} / {duration_text(total)}", DIM)),
            hints=(("?", "help"), ("x", "leave")),
            notes=[(Span(str(playhead.damage), ALARM),)] if playhead.damage and playhead.ended else (),
        )
        self.stage.draw(playhead.moment, playhead.now, trim, KEYS)
        bar = self._bar()
        self._screen.surface.fill(palette.RAISED, bar)
        bar.width = round(bar.width * played / total) if total else bar.width
        self._screen.surface.fill(palette.ACCENT, bar)
