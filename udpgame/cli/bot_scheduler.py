"""Sharing one thread between many bots and their connections, in round-robin order."""

import asyncio
from collections.abc import Callable
from time import monotonic
from typing import NoReturn

TIME_SLICE_SECONDS = 0.05
"""After this long the event loop runs, so heartbeats and signals wait for no more than one slow bot."""

Turn = Callable[[], None]


class BotScheduler:
    """A bot waits for one turn at most. So under load all skip views alike, and nothing piles up."""

    def __init__(self) -> None:
        self._waiting: dict[Turn, None] = {}
        self._any_waiting = asyncio.Event()

    def add(self, turn: Turn) -> None:
        """A turn that is already waiting keeps its place."""
        self._waiting[turn] = None
        self._any_waiting.set()

    def remove(self, turn: Turn) -> None:
        self._waiting.pop(turn, None)

    async def run(self) -> NoReturn:
        while True:
            await self._any_waiting.wait()
            end = monotonic() + TIME_SLICE_SECONDS
            while self._waiting and monotonic() < end:
                self.remove(turn := next(iter(self._waiting)))
                turn()
            if not self._waiting:
                self._any_waiting.clear()
            await asyncio.sleep(0)
