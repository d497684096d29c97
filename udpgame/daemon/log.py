"""The log: rate-limited, safe to `cat`, and written by a thread so that a slow disk delays no tick."""

import io
import logging
import queue
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from udpgame.daemon.config import explained
from udpgame.protocol.text import printable

FILE_BYTES = 5_000_000
OLD_FILES = 3
WINDOW_SECONDS = 10
LINES_PER_WINDOW = 50
"""Of each kind, so that a storm of joins cannot hide a failing disk."""
BACKLOG = 1000

log = logging.getLogger("udpgame")
log.addHandler(logging.NullHandler())


@contextmanager
def logging_to(path: Path | None, patience: Callable[[], float]) -> Iterator[None]:
    """Send the `udpgame` logger to a rotated file or, given None, to standard error.

    `patience` says, at the end, how long to wait for the last lines to be written.
    """
    output = _file(path) if path else _standard_error()
    output.setFormatter(_Printable("%(asctime)s %(levelname)s %(message)s"))
    logging.raiseExceptions = False  # A log that cannot be written has nowhere to say so.
    handler = Throttle(output)
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
        handler.finish(patience())


def _file(path: Path) -> logging.Handler:
    with explained(f"write the log {path}", "choose another with --log"):
        path.parent.mkdir(parents=True, exist_ok=True)
        # Rotation renames, which must never happen to /dev/null or /dev/stderr.
        special = path.is_symlink() or (path.exists() and not path.is_file())
        return RotatingFileHandler(path, "a", 0 if special else FILE_BYTES, OLD_FILES, "utf-8")


def _standard_error() -> logging.Handler:
    # Not sys.stderr, whose buffer has a lock that the exit would wait for if nobody were reading.
    raw = io.FileIO(2, "w", closefd=False)
    return logging.StreamHandler(io.TextIOWrapper(raw, errors="backslashreplace", write_through=True))


class Throttle(logging.Handler):
    """Passes records to `output` on a thread of its own, and counts those that it leaves out."""

    def __init__(self, output: logging.Handler) -> None:
        super().__init__()
        self._output = output
        self._queue: queue.Queue[logging.LogRecord | None] = queue.Queue(BACKLOG)
        self._window = 0
        self._seen: Counter[str] = Counter()
        self._left_out = 0
        self._thread = threading.Thread(target=self._write, name="log", daemon=True)
        self._thread.start()

    def emit(self, record: logging.LogRecord) -> None:
        if (window := int(record.created / WINDOW_SECONDS)) != self._window:
            self._window = window
            self._seen.clear()
            self._own_up()
        self._seen[record.msg] += 1
        if self._seen[record.msg] > LINES_PER_WINDOW or not self._offer(record):
            self._left_out += 1

    def finish(self, patience: float) -> None:
        self._own_up()
        self._offer(None)
        self._thread.join(patience)

    def _own_up(self) -> None:
        text = f"{self._left_out} lines came too fast and were left out"
        if self._left_out and self._offer(logging.makeLogRecord({"msg": text, "levelname": "WARNING"})):
            self._left_out = 0

    def _offer(self, record: logging.LogRecord | None) -> bool:
        with suppress(queue.Full):
            self._queue.put_nowait(record)
            return True
        return False

    def _write(self) -> None:
        while record := self._queue.get():
            # Not `handle`, which takes a lock that the exit would then wait for, if the disk hung.
            self._output.emit(record)


class _Printable(logging.Formatter):
    """Whatever a player or a game puts in a message, it can neither steer a terminal nor forge a line."""

    def format(self, record: logging.LogRecord) -> str:
        return "\n    ".join(map(printable, super().format(record).split("\n")))
