"""One telnet session: it connects a socket to a Terminal, and disconnects an idle or stalled peer."""

import asyncio
import re
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import NamedTuple

from client_urwid.screen.diff import TerminalOptions
from client_urwid.screen.terminal import Terminal
from client_urwid.telnet.negotiation import Negotiation
from client_urwid.telnet.pacing import FRAME_SECONDS, FrameLimiter, FrameQueue
from udpgame.protocol.token_bucket import TokenBucket
from udpgame.tcp.connection import TcpConnection

DEFAULT_SIZE = (80, 24)
LARGEST_SIZE = (200, 60)
"""A frame costs in proportion to its cells, and the peer may claim 65,535 each way."""
READ_BYTES = 256
READ_BYTES_PER_SECOND = 8_000
"""Every byte is decoded, in case it is part of a release, so this limits what a flood of keys costs."""
KEYS_PER_SECOND = 200
"""A held key repeats about 30 times a second. Presses beyond this are dropped, not queued."""
KEY_BURST = 1024
"""Enough to paste a secret."""

# Telnet clients do not say whether their terminal supports UTF-8, but it can be tested: print one
# character of two bytes, have it report the cursor, and erase the line. Column 2 means that it does.
UTF8_PROBE = "\r·\x1b[6n\r\x1b[K".encode()
CURSOR_REPORT = re.compile(rb"\x1b\[\d{1,5};(\d{1,5})R")
PROBE_SECONDS = 0.6


class Timeouts(NamedTuple):
    idle_seconds: float = 300
    """The longest time without a key press, except during a game."""
    stall_seconds: float = 300
    """The longest time that a peer may leave its frames unread."""
    pause_seconds: float = 10
    """After this much of that time its player leaves the game, to rejoin when the peer reads again."""


class TelnetSession:
    def __init__(self, peer: TcpConnection, frames: FrameQueue, timeouts: Timeouts) -> None:
        self._loop = asyncio.get_running_loop()
        self._reader = peer.reader
        self._transport = peer.transport
        self._timeouts = timeouts
        self._size = DEFAULT_SIZE
        self._terminal: Terminal | None = None
        self._negotiation = Negotiation(self._transport, self._resize)
        self._limiter = FrameLimiter(frames, lambda: self._terminal.redraw() if self._terminal else None)
        self._key_limit = TokenBucket(KEYS_PER_SECOND, KEY_BURST)
        self._active_at = self._drained_at = self._loop.time()
        self._stop_reason: str | None = None
        self._peer_closed = False
        self._has_page = asyncio.Event()
        self._stalled_since: float | None = None
        self._reminder = ""

    async def run(self, client: Callable[[Terminal], Coroutine[None, None, str]]) -> str:
        """Run `client` on this peer's terminal, and return the text to print afterwards."""
        unicode, typed_ahead = await self._probe()
        self._terminal = terminal = Terminal(
            self._write, self._size, TerminalOptions(unicode=unicode), self._pace
        )
        # The kitty keyboard protocol hides telnet's escape key from the player's telnet program.
        terminal.shortcuts["ctrl ]"] = lambda: terminal.interrupt() if terminal.reports_releases else None
        if self._stop_reason is not None:
            return self._stop_reason
        async with asyncio.TaskGroup() as group:
            running = group.create_task(client(terminal))
            reading = group.create_task(self._feed_keys(terminal, typed_ahead))
            checking = group.create_task(self._check_timeouts(terminal))
            # If this task is cancelled, the terminal is restored before the client has left its game.
            try:
                with terminal:
                    await asyncio.wait([running])
            finally:
                self._write(self._reminder.encode())
            reading.cancel()
            checking.cancel()
        return "\n".join(filter(None, (self._stop_reason, running.result())))

    async def drain(self) -> None:
        """Read what the terminal sent before it was restored. If we closed first, the shell would get it."""
        with suppress(TimeoutError):
            while self._terminal and (seconds := self._terminal.seconds_to_drain()) and not self._peer_closed:
                self._terminal.discard(await asyncio.wait_for(self._read_keys(), seconds))

    def set_reminder(self, text: str) -> None:
        """A line to print however the session ends, even if the game server has been killed."""
        self._reminder = f"{text}\r\n"

    def stop(self, reason: str) -> None:
        """End the session as Ctrl-C would, so that a player leaves the game with their score."""
        self._stop_reason = self._stop_reason or reason
        if self._terminal:
            self._terminal.interrupt()

    async def _probe(self) -> tuple[bool, bytes]:
        """Returns whether the terminal supports UTF-8, and the keys that were typed in the meantime.

        The cursor report follows the answers to our telnet options, so the window's size is then known too.
        """
        self._write(UTF8_PROBE)
        keys = b""
        with suppress(TimeoutError):
            async with asyncio.timeout(PROBE_SECONDS):
                while self._stop_reason is None and not CURSOR_REPORT.search(keys):
                    keys += await self._read_keys()
        report = CURSOR_REPORT.search(keys)
        return bool(report and report[1] == b"2"), CURSOR_REPORT.sub(b"", keys)

    async def _feed_keys(self, terminal: Terminal, keys: bytes) -> None:
        await self._has_page.wait()  # Keys that were typed ahead are meant for the first page.
        while self._stop_reason is None:
            if keys:
                self._active_at = self._loop.time()
                terminal.feed(keys, allow=lambda: self._key_limit.take(self._loop.time()))
            keys = await self._read_keys()

    async def _read_keys(self) -> bytes:
        try:
            data = await self._reader.read(READ_BYTES)
        except OSError:
            data = b""
        if not data:
            self._peer_closed = True
            self.stop("")
        keys = self._negotiation.keys_in_untrusted(data)
        if len(data) == READ_BYTES:  # More is waiting, and read() would return it without yielding.
            await asyncio.sleep(READ_BYTES / READ_BYTES_PER_SECOND)
        return keys

    async def _check_timeouts(self, terminal: Terminal) -> None:
        idle_seconds, stall_seconds, _ = self._timeouts
        while True:
            await asyncio.sleep(min(self._timeouts) / 10)
            now = self._loop.time()
            self._pause_or_resume(terminal, now)
            if terminal.in_game:
                self._active_at = now
            if self._is_backed_up() and now - self._drained_at > stall_seconds:
                self.stop("Your terminal stopped reading.")
            elif now - self._active_at > idle_seconds:
                self.stop(f"No key was pressed for {idle_seconds:g} seconds.")

    def _pause_or_resume(self, terminal: Terminal, now: float) -> None:
        """An outage on the peer's link shows as frames that stay unsent."""
        if self._is_backed_up() and now - self._drained_at > self._timeouts.pause_seconds:
            self._stalled_since = self._drained_at if self._stalled_since is None else self._stalled_since
            terminal.dispatch(lambda page: page.pause())
        elif self._stalled_since is not None:
            away, self._stalled_since, self._active_at = now - self._stalled_since, None, now
            terminal.dispatch(lambda page: page.resume(away))

    def _pace(self) -> float:
        self._has_page.set()
        return FRAME_SECONDS if self._is_backed_up() else self._limiter.seconds_to_wait(self._loop.time())

    def _is_backed_up(self) -> bool:
        if self._transport.get_write_buffer_size():
            return True
        self._drained_at = self._loop.time()
        return False

    def _resize(self, columns: int, rows: int) -> None:
        # In NAWS, 0 means unknown.
        self._size = (
            min(columns or DEFAULT_SIZE[0], LARGEST_SIZE[0]),
            min(rows or DEFAULT_SIZE[1], LARGEST_SIZE[1]),
        )
        if self._terminal:
            self._terminal.resize(*self._size)

    def _write(self, data: bytes) -> None:
        # UTF-8 never holds the byte 255, so nothing here needs telnet's escape for it.
        if not self._transport.is_closing():
            self._transport.write(data)
