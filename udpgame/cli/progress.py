"""A progress bar, which shows only if standard error is a terminal."""

import os
import sys
from time import monotonic
from typing import Self

REDRAW_SECONDS = 0.1
BAR_COLUMNS = 30
ERASE_LINE = "\r\x1b[K"


class ProgressBar:
    def __init__(self, total: int, unit: str, shown: bool = True) -> None:
        self._total = total
        self._unit = unit
        self._shown = shown and os.isatty(2)
        self._started = monotonic()
        self._redraw_at = 0.0

    def __enter__(self) -> Self:
        self.update(0)
        return self

    def __exit__(self, *_: object) -> None:
        self._draw("")

    def update(self, done: int) -> None:
        if (now := monotonic()) < self._redraw_at:
            return
        self._redraw_at = now + REDRAW_SECONDS
        bar = "#" * (BAR_COLUMNS * done // self._total)
        left = f", {(now - self._started) * (self._total - done) / done:.0f} s left" if done else ""
        self._draw(f"[{bar:.<{BAR_COLUMNS}}] {done} of {self._total} {self._unit}{left}")

    def _draw(self, text: str) -> None:
        if self._shown:
            width = os.get_terminal_size(2).columns or 80
            print(ERASE_LINE + text[: width - 1], end="", file=sys.stderr, flush=True)
