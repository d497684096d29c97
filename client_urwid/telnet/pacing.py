"""Sharing one core between peers: whose frame is drawn next, and how much typing is listened to."""

import asyncio
from collections.abc import Callable

FRAME_SECONDS = 1 / 15
UNTIL_CALLED_SECONDS = 1.0
KEY_BYTES_A_SECOND = 200
"""A held arrow key sends about 100."""
KEY_BURST_BYTES = 1024
"""Enough to paste a secret."""


class FrameQueue:
    """Peers with a frame to draw wait in line, and one is served in each turn of the event loop.

    Every socket is read between two frames, so a key waits for one frame at most. When there is more
    to draw than time for it the line grows, which slows everybody by the same amount.
    """

    def __init__(self) -> None:
        self._line: asyncio.Queue[Callable[[], None]] = asyncio.Queue()

    def join(self, call: Callable[[], None]) -> None:
        self._line.put_nowait(call)

    async def serve(self) -> None:
        while True:
            (await self._line.get())()
            await asyncio.sleep(0)


class Pacer:
    """One peer's dealings with the queue. `redraw` is called when its turn comes."""

    def __init__(self, queue: FrameQueue, redraw: Callable[[], None]) -> None:
        self._queue = queue
        self._redraw = redraw
        self._due_at = 0.0
        self._in_line = self._called = False

    def seconds_to_wait(self, now: float) -> float:
        """0 means draw now."""
        if self._called:
            self._called = False
            # Counted from when it was due, so that the wait in line does not lower the rate.
            self._due_at = max(self._due_at + FRAME_SECONDS, now + FRAME_SECONDS / 2)
            return 0
        if now < self._due_at:
            return self._due_at - now
        if not self._in_line:
            self._in_line = True
            self._queue.join(self._call)
        return UNTIL_CALLED_SECONDS

    def _call(self) -> None:
        self._in_line, self._called = False, True
        self._redraw()


class KeyAllowance:
    """A token bucket. What does not fit is dropped and not queued, so a flood ends when it stops."""

    def __init__(self) -> None:
        self._bytes = float(KEY_BURST_BYTES)
        self._counted_at = 0.0

    def admits(self, keys: bytes, now: float) -> bool:
        self._bytes = min(self._bytes + (now - self._counted_at) * KEY_BYTES_A_SECOND, KEY_BURST_BYTES)
        self._counted_at = now
        if len(keys) > self._bytes:
            return False
        self._bytes -= len(keys)
        return True
