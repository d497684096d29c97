"""The real `gameclient379` on a pseudo-terminal."""

import fcntl
import os
import select
import signal
import struct
import subprocess
import sys
import termios
import time
from contextlib import contextmanager

from tests.client_urwid.screens import Screen
from tests.real_server import MAX_WAIT

COMMAND = [sys.executable, "-c", "import sys, udpgame.cli.gameclient as cli; sys.exit(cli.main())"]


class PtyClient(Screen):
    def __init__(self, arguments, size, environment):
        super().__init__(*size)
        self.master, self.slave = os.openpty()
        self.emulator.write_process_input = self.type
        self._set_size(*size)
        self.modes_before = termios.tcgetattr(self.slave)
        self.process = subprocess.Popen(
            [*COMMAND, *map(str, arguments)],
            stdin=self.slave,
            stdout=self.slave,
            stderr=subprocess.PIPE,
            env={**os.environ, "TERM": "xterm", "LC_ALL": "C.UTF-8", "NO_COLOR": "", **environment},
            start_new_session=True,
        )

    def type(self, keys):
        os.write(self.master, keys.encode())

    def resize(self, columns, rows):
        self.emulator.resize(rows, columns)
        self._set_size(columns, rows)
        self.process.send_signal(signal.SIGWINCH)

    def until(self, wanted):
        """Read until the screen shows this text, or this function is true."""
        condition = wanted if callable(wanted) else lambda: wanted in self.text
        deadline = time.monotonic() + MAX_WAIT
        while not (outcome := condition()):
            assert time.monotonic() < deadline, f"never saw {wanted!r} in\n{self.text}"
            self._read(0.1)
        return outcome

    def ended(self):
        """Wait for the exit, check that the terminal is as it was, and return (status, standard error)."""
        self.until(lambda: self.process.poll() is not None)
        self._read(0)
        assert termios.tcgetattr(self.slave) == self.modes_before
        assert os.get_blocking(self.slave)
        for mode in (b"1049", b"1000", b"1006"):
            assert self.received.rfind(b"[?%sl" % mode) >= self.received.rfind(b"[?%sh" % mode)
        assert not self.emulator.cursor.hidden
        return self.process.returncode, self.process.stderr.read().decode()

    def hang_up(self):
        """As closing a terminal's window does. Returns (status, standard error)."""
        with open(os.devnull) as nothing:
            os.dup2(nothing.fileno(), self.master)
        _, complaint = self.process.communicate(timeout=MAX_WAIT)
        return self.process.returncode, complaint.decode()

    def _read(self, timeout):
        while select.select([self.master], [], [], timeout)[0]:
            self.feed(os.read(self.master, 65536))
            timeout = 0

    def _set_size(self, columns, rows):
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))


@contextmanager
def pty_client(*arguments, size=(80, 24), **environment):
    client = PtyClient(arguments, size, environment)
    try:
        yield client
    finally:
        client.process.kill()
        client.process.communicate()
        os.close(client.master)
        os.close(client.slave)
