"""The terminal on standard input and output: its modes, its signals and its size."""

import asyncio
import locale
import os
import select
import signal
import sys
import termios
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from client_urwid.screen.diff import TerminalOptions
from client_urwid.screen.terminal import FRAME_SECONDS, Terminal
from udpgame.app.interface import DisplayError

INPUT, OUTPUT = 0, 1
INPUT_FLAGS, LOCAL_FLAGS, CONTROL_CHARACTERS = 0, 3, 6
SUSPEND_DELAY_SECONDS = 0.1
"""Time for the releases of held keys to be sent to the server before the process stops."""


def supports_utf8() -> bool:
    encoding = locale.getencoding()
    if sys.flags.utf8_mode:
        # Python puts UTF-8 in the place of the C locale, and of one that is not installed. Ask the user's.
        encoding = os.environ.get("LC_ALL") or os.environ.get("LANG") or encoding
    return "utf8" in encoding.lower().replace("-", "")


def check_available() -> None:
    if not (os.isatty(INPUT) and os.isatty(OUTPUT) and os.environ.get("TERM") != "dumb"):
        raise DisplayError(
            "this is not a terminal that can show a game; run it in one, or use --display json"
        )


@contextmanager
def open_display(classic: bool) -> Iterator[Terminal]:
    device = _Device(
        TerminalOptions(color=not os.environ.get("NO_COLOR"), unicode=supports_utf8(), classic=classic)
    )
    handlers = {
        **dict.fromkeys(
            (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT), device.terminal.interrupt
        ),
        signal.SIGWINCH: device.read_size,
        signal.SIGCONT: device.read_size,  # It draws everything again, over what the shell has printed.
        signal.SIGTSTP: device.suspend,
    }
    loop = asyncio.get_running_loop()
    for number, handler in handlers.items():
        loop.add_signal_handler(number, handler)
    device.enter_raw_mode()
    try:
        yield device.terminal
    finally:
        # The last write waits for a stalled terminal, so a second signal must be able to end it.
        for number in handlers:
            loop.remove_signal_handler(number)
        device.restore()


class _Device:
    """Writes never block: on a stalled ssh link, frames are skipped and heartbeats are still sent."""

    def __init__(self, options: TerminalOptions) -> None:
        self._loop = asyncio.get_running_loop()
        self._unsent = bytearray()
        self._modes = termios.tcgetattr(INPUT)
        self.terminal = Terminal(self._write, (80, 24), options, lambda: FRAME_SECONDS if self._unsent else 0)
        self.terminal.shortcuts["ctrl z"] = self.suspend
        self._suspending: asyncio.TimerHandle | None = None

    def enter_raw_mode(self) -> None:
        modes = termios.tcgetattr(INPUT)
        modes[INPUT_FLAGS] &= ~(termios.IXON | termios.ICRNL)
        modes[LOCAL_FLAGS] &= ~(termios.ECHO | termios.ICANON | termios.IEXTEN | termios.ISIG)
        modes[CONTROL_CHARACTERS][termios.VMIN], modes[CONTROL_CHARACTERS][termios.VTIME] = 1, 0
        termios.tcsetattr(INPUT, termios.TCSANOW, modes)
        os.set_blocking(OUTPUT, False)
        self._loop.add_reader(INPUT, self._read)
        self.read_size()

    def restore(self) -> None:
        if self._suspending:
            self._suspending.cancel()
            self._suspending = None
        self._loop.remove_reader(INPUT)
        self.terminal.restore()
        # Echo stays off while input is drained, but not while we wait for a stalled terminal.
        with suppress(OSError, termios.error):  # After a hang-up there is no terminal left to restore.
            try:
                self._drain()
                termios.tcflush(INPUT, termios.TCIFLUSH)
            finally:
                termios.tcsetattr(INPUT, termios.TCSANOW, self._modes)
        os.set_blocking(OUTPUT, True)
        while self._unsent:
            self._write(b"")

    def suspend(self) -> None:
        """Ctrl-Z is read as a key, so that the terminal is restored before a parent such as make stops."""
        self.terminal.keyboard.release_all()
        self._suspending = self._suspending or self._loop.call_later(SUSPEND_DELAY_SECONDS, self._stop)

    def _stop(self) -> None:
        self.restore()
        self._loop.remove_signal_handler(signal.SIGTSTP)
        os.killpg(os.getpgrp(), signal.SIGTSTP)
        self._loop.add_signal_handler(signal.SIGTSTP, self.suspend)
        self.enter_raw_mode()

    def _drain(self) -> None:
        while seconds := self.terminal.seconds_to_drain():
            readable, writable, _ = select.select([INPUT], [OUTPUT] if self._unsent else [], [], seconds)
            if writable:
                self._write(b"")
            if readable:
                if not (data := os.read(INPUT, 4096)):
                    return
                self.terminal.discard(data)

    def read_size(self) -> None:
        with suppress(OSError):
            columns, rows = os.get_terminal_size(OUTPUT)
            self.terminal.resize(columns or 80, rows or 24)

    def _read(self) -> None:
        try:
            data = os.read(INPUT, 4096)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        if data:
            self.terminal.feed(data)
        else:
            self._loop.remove_reader(INPUT)
            self.terminal.interrupt()

    def _write(self, data: bytes) -> None:
        self._unsent += data
        try:
            del self._unsent[: os.write(OUTPUT, self._unsent)]
        except BlockingIOError:
            pass
        except OSError:
            self._unsent.clear()
        if self._unsent:
            self._loop.add_writer(OUTPUT, self._write, b"")
        else:
            self._loop.remove_writer(OUTPUT)
