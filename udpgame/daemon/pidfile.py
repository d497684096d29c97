"""The pid file. The server locks it while it runs, and the kernel unlocks it even after kill -9."""

import fcntl
import os
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from udpgame.daemon.config import StartError, start_step
from udpgame.storage.folders import state_folder

_LOCK_TRIES = 5
_MAX_PID_BYTES = 16


def default_pid_file(port: int) -> Path:
    return state_folder() / f"{port}.pid"


@contextmanager
def holding(path: Path, report: Callable[[], str] = str) -> Iterator[None]:
    """Lock the file, and only then write to it: a server that fails to start must not disturb another.

    At the end the file is deleted, and `report()` is added to it, for whoever has it open: see `read_report`.
    """
    with start_step(f"write the pid file {path}", "choose another with --pidfile"):
        file = _lock(path)
    with file:
        try:
            with start_step(f"write the pid file {path}", "choose another with --pidfile"):
                file.truncate(0)
                file.write(b"%d\n" % os.getpid())
            yield
        finally:
            with suppress(OSError):
                if _is_at(file, path):
                    path.unlink()
                    file.write(report().encode())


def running_pid(path: Path) -> int | None:
    """The pid of the server that has the file locked. In an unlocked file, it may be another process's."""
    try:
        if not stat.S_ISREG(path.stat().st_mode):  # Opening a FIFO would wait for a writer.
            return None
        with open(path, "rb") as file:
            text = file.read(_MAX_PID_BYTES).strip()
            return int(text) if is_held(file) and text.isdigit() else None
    except FileNotFoundError:
        return None


def read_report(file: IO[bytes]) -> str:
    """What a server that has stopped wrote after its pid."""
    file.seek(0)
    return file.read().partition(b"\n")[2].decode(errors="replace")


def is_held(file: IO[bytes]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    fcntl.flock(file, fcntl.LOCK_UN)
    return False


def _lock(path: Path) -> IO[bytes]:
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.exists() and not (path.is_file() and _holds_only_a_pid(path)):
        raise StartError(f"{path} exists and is not a pid file; choose another with --pidfile")
    # Retried because `is_held` takes the lock for an instant, and a server that stops unlinks the file.
    for _ in range(_LOCK_TRIES):
        file = open(path, "ab", buffering=0)  # noqa: SIM115
        with suppress(BlockingIOError, FileNotFoundError):
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if _is_at(file, path):
                return file
        file.close()
        time.sleep(0.02)
    raise StartError(f"{path} belongs to a running server, pid {running_pid(path)}; give another --pidfile")


def _holds_only_a_pid(path: Path) -> bool:
    # A crash of the whole machine can leave zeros in place of the digits.
    return path.stat().st_size <= _MAX_PID_BYTES and not path.read_bytes().strip(b"0123456789\0 \r\n")


def _is_at(file: IO[bytes], path: Path) -> bool:
    return os.path.samestat(os.fstat(file.fileno()), path.stat())
