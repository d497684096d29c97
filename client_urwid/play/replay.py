"""A recording, with pause, seek and speed."""

import asyncio
from typing import Any

from client_urwid.menus.widgets import Hints
from client_urwid.play.page import ScenePage
from client_urwid.play.stage import Trim
from client_urwid.screen.local import local_terminal
from client_urwid.screen.terminal import FRAME_SECONDS, Terminal
from udpgame.displays.playhead import Playhead
from udpgame.displays.text import ACCENT, ALARM, BOLD, DIM, WARNING, duration_text
from udpgame.games import ARROW_KEYS, Line, Moment, Span
from udpgame.storage.replay import Replay

ALIASES = {**ARROW_KEYS, "enter": "space"}
BAR_COLUMNS = 10
LONGEST_STRIDE_SECONDS = 0.1
"""On a machine too slow for the speed asked, the replay slows down and the keys still answer."""


async def watch_replay(replay: Replay, classic: bool) -> str:
    """Returns what is wrong with the file, if playing came upon anything."""
    with local_terminal(classic) as terminal:
        page = ReplayPage(terminal, replay)
        await page.run()
    return str(page.playhead.damage or "")


class ReplayPage(ScenePage[None]):
    def __init__(self, terminal: Terminal, replay: Replay) -> None:
        super().__init__(terminal, replay.game)
        self._replay = replay
        self.playhead = Playhead(replay, self.observe, self._forget)
        self.playhead.jump(0)

    async def run(self) -> None:
        self.start(self._roll())
        await self.terminal.show(self)

    @property
    def speed(self) -> float:
        return 0 if self.playhead.paused or self.playhead.ended else self.playhead.speed

    def game_time(self) -> float:
        return self.playhead.now

    def newest(self) -> Moment[Any] | None:
        return self.playhead.moment

    def interrupt(self) -> None:
        self.finish(None)

    def act(self, key: str) -> None:
        if key == "x":
            self.finish(None)
        else:
            self.playhead.press(ALIASES.get(key, key))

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
        if self.playhead.ended:
            damage = self.playhead.damage
            ending = "The end." if self._replay.complete else "The recording was cut off here."
            notes = [
                (Span(str(damage), ALARM) if damage else Span(ending, BOLD),),
                (Span("space", BOLD), Span(" watch again    "), Span("x", BOLD), Span(" leave")),
            ]
        return Trim(self.title("replay"), notes, hints=self.hints(), status=self._progress())

    def _progress(self) -> Line:
        played, total = self.playhead.played_seconds, self.playhead.total_seconds
        filled = round(BAR_COLUMNS * played / total) if total else 0
        pace = Span("paused", WARNING) if self.playhead.paused else Span(f"{self.playhead.speed:g}x", BOLD)
        times = f" {duration_text(played)}/{duration_text(total)}"
        return pace, Span(" " + "━" * filled, ACCENT), Span("─" * (BAR_COLUMNS - filled), DIM), Span(times)

    async def _roll(self) -> None:
        while True:
            before = self.now()
            await asyncio.sleep(FRAME_SECONDS if self.speed else LONGEST_STRIDE_SECONDS)
            if self.speed:
                self.playhead.advance(min(self.now() - before, LONGEST_STRIDE_SECONDS))

    def _forget(self) -> None:
        self.frontend = self.game.frontend()  # A frontend is promised that ticks only rise.
