"""`--trace`: one file for all the connections of a run."""

import errno
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from udpgame.cli.command import CommandError


@contextmanager
def open_trace(path: Path | None) -> Iterator[Callable[[str], None] | None]:
    """Each connection begins its trace with the heading, which the file must have only once."""
    if path is None:
        yield None
        return
    heading = ""
    failures: list[OSError] = []

    def write(line: str) -> None:
        nonlocal heading
        if line != heading and not failures:
            heading = heading or line
            try:
                data = line.encode()
                while data:
                    data = data[os.write(descriptor, data) :]
            except OSError as error:  # A full disk or a full pipe ends the trace, and not the game.
                failures.append(error)

    try:
        # Without O_NONBLOCK, a FIFO that nobody reads would hang the client.
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_NONBLOCK, 0o666)
    except OSError as error:
        failures.append(error)
    else:
        try:
            yield write
        finally:
            os.close(descriptor)
    if failures:
        unread = failures[0].errno in (errno.ENXIO, errno.EAGAIN) and path.is_fifo()
        why = "nothing is reading that pipe" if unread else failures[0].strerror
        raise CommandError(f"cannot write the trace {path}: {why}; choose another file")
