"""Signals arrive as bytes on a socket, so the loop sees them between ticks and never in the middle of one."""

import signal
import socket
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def stop_signals(foreground: bool) -> Iterator[socket.socket]:
    """A socket that can be read once the server has been asked to stop."""
    receiver, sender = socket.socketpair()
    with receiver, sender:
        sender.setblocking(False)
        signal.set_wakeup_fd(sender.fileno(), warn_on_full_buffer=False)
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: None)
        # SIGHUP means that the terminal has closed. A daemon ignores it, and so does a server under nohup.
        has_terminal = foreground and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN
        signal.signal(signal.SIGHUP, (lambda *_: None) if has_terminal else signal.SIG_IGN)
        try:
            yield receiver
        finally:
            signal.set_wakeup_fd(-1)
