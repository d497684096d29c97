"""Sharing one core between sessions: which one draws its frame next."""

import asyncio
from collections.abc import Callable

FRAME_SECONDS = 1 / 15
QUEUED_SECONDS = 1.0
"""How long a queued session is told to wait. Its turn ends the wait early."""


class FrameQueue:
    """Sessions with a frame to draw wait here, and one is served in each iteration of the event loop.

    Every socket is read between two frames, so a key waits for one frame at most. When there is more
    to draw than time for it the queue grows, which slows everybody by the same amount.
    """

    def __init__(self) -> None:
        self._waiting: asyncio.Queue[Callable[[], None]] = asyncio.Queue()

    def add(self, start_turn: Callable[[], None]) -> None:
        self._waiting.put_nowait(start_turn)

    async def serve(self) -> None:
        while True:
            (await self._waiting.get())()
            await asyncio.sleep(0)


class FrameLimiter:
    """Limits one session's frame rate. `redraw` is called when its turn comes."""

    def __init__(self, queue: FrameQueue, redraw: Callable[[], None]) -> None:
        self._queue = queue
        self._redraw = redraw
        self._due_at = 0.0
        self._queued = self._has_turn = False

    def seconds_to_wait(self, now: float) -> float:
        """0 means draw now."""
        if self._has_turn:
            self._has_turn = False
            # Counted from when it was due, so that the wait in the queue does not lower the rate.
            self._due_at = max(self._due_at + FRAME_SECONDS, now + FRAME_SECONDS / 2)
            return 0
        if now < self._due_at:
            return self._due_at - now
        if not self._queued:
            self._queued = True
            self._queue.add(self._start_turn)
        return QUEUED_SECONDS

    def _start_turn(self) -> None:
        self._queued, self._has_turn = False, True
        self._redraw()
