"""The log: rate-limited, safe to `cat`, and written by a thread so that a slow disk delays no tick."""

import errno
import io
import logging
import os
import queue
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from udpgame.daemon.config import start_step
from udpgame.games.errors import format_traceback, game_traceback
from udpgame.protocol.text import printable

FILE_BYTES = 5_000_000
OLD_FILES = 3
WINDOW_SECONDS = 10
LINES_PER_WINDOW = 50
"""Counted for each kind of message, so that a flood of joins cannot hide a failing disk."""
BACKLOG = 1000
STDERR = 2

log = logging.getLogger("udpgame")
log.addHandler(logging.NullHandler())


@contextmanager
def logging_to(path: Path | None, timeout: Callable[[], float]) -> Iterator[None]:
    """Send the `udpgame` logger to a rotated file or, given None, to standard error.

    At the end, `timeout()` gives the seconds to wait for the last lines to be written.
    """
    output = _file(path) if path else _unbuffered(STDERR)
    output.setFormatter(_PrintableFormatter("%(asctime)s %(levelname)s %(message)s"))
    logging.raiseExceptions = False  # There is nowhere to report a failure to write the log.
    handler = RateLimitedHandler(output)
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
        handler.finish(timeout())


@contextmanager
def echoing_tracebacks() -> Iterator[None]:
    """Also write each record that has a traceback to standard error, which a private server's owner shows."""
    handler = _unbuffered(STDERR)
    handler.setFormatter(_TracebackFormatter())
    handler.addFilter(lambda record: bool(record.exc_info))
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)


def _file(path: Path) -> logging.Handler:
    with start_step(f"write the log {path}", "choose another with --log"):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            # Without O_NONBLOCK, opening a FIFO waits until it has a reader.
            fd = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NONBLOCK, 0o666)
        except OSError as error:
            if error.errno == errno.ENXIO and path.is_fifo():
                raise OSError("it is a FIFO that no program is reading") from None
            raise
        # Rotation renames the file, which must never happen to /dev/null or /dev/stderr.
        if path.is_symlink() or not path.is_file():
            os.set_blocking(fd, True)
            return _unbuffered(fd)
        os.close(fd)
        return RotatingFileHandler(path, "a", FILE_BYTES, OLD_FILES, "utf-8")


def _unbuffered(fd: int) -> logging.Handler:
    # A buffer has a lock. If nobody read the stream, the process would wait for that lock at its exit.
    raw = io.FileIO(fd, "w", closefd=False)
    stream = io.TextIOWrapper(raw, "utf-8", "backslashreplace", write_through=True)
    return logging.StreamHandler(stream)


class RateLimitedHandler(logging.Handler):
    """Passes records to `output` on a thread of its own, and counts those that it drops."""

    def __init__(self, output: logging.Handler) -> None:
        super().__init__()
        self._output = output
        self._queue: queue.Queue[logging.LogRecord | None] = queue.Queue(BACKLOG)
        self._window = 0
        self._seen: Counter[str] = Counter()
        self._dropped = 0
        self._thread = threading.Thread(target=self._write, name="log", daemon=True)
        self._thread.start()

    def emit(self, record: logging.LogRecord) -> None:
        if (window := int(record.created / WINDOW_SECONDS)) != self._window:
            self._window = window
            self._seen.clear()
            self._report_dropped()
        self._seen[record.msg] += 1
        if self._seen[record.msg] > LINES_PER_WINDOW or not self._enqueue(record):
            self._dropped += 1

    def finish(self, timeout: float) -> None:
        self._report_dropped()
        self._enqueue(None)
        self._thread.join(timeout)

    def _report_dropped(self) -> None:
        text = f"{self._dropped} lines came too fast and were left out"
        if self._dropped and self._enqueue(logging.makeLogRecord({"msg": text, "levelname": "WARNING"})):
            self._dropped = 0

    def _enqueue(self, record: logging.LogRecord | None) -> bool:
        with suppress(queue.Full):
            self._queue.put_nowait(record)
            return True
        return False

    def _write(self) -> None:
        while record := self._queue.get():
            # `handle` would take a lock, and if the disk hung, the process would wait for it at its exit.
            self._output.emit(record)


class _TracebackFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        error = record.exc_info and record.exc_info[1]
        traceback = (game_traceback(error) or format_traceback(error)) if error else ""
        return f"From the server's log: {record.getMessage()}\n{traceback.rstrip()}"


class _PrintableFormatter(logging.Formatter):
    """Replaces control characters and indents extra lines, so that a message cannot forge a log line."""

    def format(self, record: logging.LogRecord) -> str:
        return "\n    ".join(map(printable, super().format(record).split("\n")))
