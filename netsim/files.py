"""Opens the files that a user names, so that opening never hangs and every write error names the file."""

import errno
import io
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TextIO


class WriteError(OSError):
    """A file could not be created or written. The message names it."""


def open_without_waiting(path: str, flags: int) -> int:
    """An `opener` for `open`. By default, opening a named pipe waits for ever for its other end."""
    descriptor = os.open(path, flags | os.O_NONBLOCK, 0o666)
    os.set_blocking(descriptor, True)
    return descriptor


def create_binary(path: str | os.PathLike[str], what: str = "") -> BinaryIO:
    """`what` comes before the path in an error message, as in "the trace"."""
    return io.BufferedWriter(_OutputFile(os.fspath(path), what))


def create_text(path: str | os.PathLike[str], what: str = "") -> TextIO:
    return io.TextIOWrapper(create_binary(path, what), encoding="utf-8", errors="backslashreplace")


def check_writable(path: str | os.PathLike[str], what: str = "") -> None:
    """Raises WriteError if the file could not be created or replaced. It changes nothing."""
    with _naming_errors(path, what):
        if not os.path.exists(path):
            tempfile.TemporaryFile(dir=os.path.dirname(path) or ".").close()
        elif not Path(path).is_fifo():  # Closing a named pipe would end its reader.
            open(path, "ab").close()


class _OutputFile(io.FileIO):
    def __init__(self, path: str, what: str) -> None:
        self._path, self._what = path, what
        with _naming_errors(path, what):
            super().__init__(path, "w", opener=open_without_waiting)

    def write(self, data: Any) -> int:
        with _naming_errors(self._path, self._what):
            return super().write(data)


@contextmanager
def _naming_errors(path: str | os.PathLike[str], what: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        title = f"{what} {path}" if what else path
        advice = "choose another file"
        if error.errno == errno.ENXIO:
            advice = "if it is a named pipe, start its reader first"
        raise WriteError(f"cannot write {title}: {error.strerror}; {advice}") from None
