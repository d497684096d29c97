"""One telnet peer, from the first negotiation to the restored terminal."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import NamedTuple

from client_urwid.screen.diff import Look
from client_urwid.screen.terminal import Terminal
from client_urwid.telnet.negotiation import CTRL_C, Negotiation
from client_urwid.telnet.pacing import FRAME_SECONDS, FrameQueue, KeyAllowance, Pacer
from udpgame.gateways.tcp import Peer

DEFAULT_SIZE = (80, 24)
LARGEST_SIZE = (200, 60)
"""A frame costs in proportion to its cells, and the peer may claim 65,535 each way."""
READ_BYTES = 256
READ_BYTES_A_SECOND = 32_000

# Telnet clients do not say whether their terminal knows UTF-8, but the terminal can be asked: print one
# character of two bytes, have it report the cursor, and erase the line. Column 2 means that it does.
UTF8_PROBE = "\r·\x1b[6n\r\x1b[K".encode()
CURSOR_REPORT = re.compile(rb"\x1b\[\d{1,5};(\d{1,5})R")
PROBE_SECONDS = 0.6


class Patience(NamedTuple):
    idle_seconds: float = 300
    """Without a key, anywhere but in a game."""
    stall_seconds: float = 20
    """Without taking any more of its frames."""


class Caller:
    def __init__(self, peer: Peer, frames: FrameQueue, patience: Patience) -> None:
        self._loop = asyncio.get_running_loop()
        self._reader = peer.reader
        self._transport = peer.transport
        self._patience = patience
        self._size = DEFAULT_SIZE
        self._terminal: Terminal | None = None
        self._negotiation = Negotiation(self._transport, self._resize)
        self._pacer = Pacer(frames, lambda: self._terminal.redraw() if self._terminal else None)
        self._allowance = KeyAllowance()
        self._active_at = self._drained_at = self._loop.time()
        self._dismissal: str | None = None
        self._has_page = asyncio.Event()

    async def attend(self, visit: Callable[[Terminal], Awaitable[str]]) -> str:
        """Run `visit` on this peer's terminal, and return what to tell them afterwards."""
        unicode, typed_ahead = await self._probe()
        self._terminal = terminal = Terminal(self._write, self._size, Look(unicode=unicode), self._pace)
        if self._dismissal is not None:
            return self._dismissal
        # A task apart, so that if this one is cancelled, the terminal is restored without waiting for it.
        visiting = asyncio.ensure_future(visit(terminal))
        chores = (self._listen(terminal, typed_ahead), self._watch(terminal))
        tasks = [visiting, *map(asyncio.create_task, chores)]
        with terminal:
            try:
                farewell = await asyncio.shield(visiting)
            finally:
                for task in tasks:
                    task.cancel()
        await asyncio.wait(tasks)
        return "\n".join(filter(None, (self._dismissal, farewell)))

    def dismiss(self, reason: str) -> None:
        """End the visit as Ctrl-C would, so that a game in play is left properly."""
        self._dismissal = self._dismissal or reason
        if self._terminal:
            self._terminal.interrupt()

    async def _probe(self) -> tuple[bool, bytes]:
        """The report comes after the answers to our options, so the window's size is known by then too."""
        self._write(UTF8_PROBE)
        keys = b""
        with suppress(TimeoutError):
            async with asyncio.timeout(PROBE_SECONDS):
                while self._dismissal is None and not CURSOR_REPORT.search(keys):
                    keys += await self._read_keys()
        report = CURSOR_REPORT.search(keys)
        return bool(report and report[1] == b"2"), CURSOR_REPORT.sub(b"", keys)

    async def _listen(self, terminal: Terminal, keys: bytes) -> None:
        await self._has_page.wait()  # What is typed ahead is meant for it.
        while self._dismissal is None:
            if keys:
                self._active_at = self._loop.time()
                terminal.feed(keys)
            keys = await self._read_keys()

    async def _read_keys(self) -> bytes:
        try:
            data = await self._reader.read(READ_BYTES)
        except OSError:
            data = b""
        if not data:
            self.dismiss("")
        keys = self._negotiation.keys_in_untrusted(data)
        if len(data) == READ_BYTES:  # More is waiting, and read() would return it without yielding.
            await asyncio.sleep(READ_BYTES / READ_BYTES_A_SECOND)
        if self._allowance.admits(keys, self._loop.time()):
            return keys
        return CTRL_C if CTRL_C in keys else b""

    async def _watch(self, terminal: Terminal) -> None:
        idle_seconds, stall_seconds = self._patience
        while True:
            await asyncio.sleep(min(self._patience) / 10)
            now = self._loop.time()
            if terminal.in_game:
                self._active_at = now
            if self._is_backed_up() and now - self._drained_at > stall_seconds:
                self.dismiss("Your terminal stopped reading.")
            elif now - self._active_at > idle_seconds:
                self.dismiss(f"No key was pressed for {idle_seconds:g} seconds. Come again!")

    def _pace(self) -> float:
        self._has_page.set()
        return FRAME_SECONDS if self._is_backed_up() else self._pacer.seconds_to_wait(self._loop.time())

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
