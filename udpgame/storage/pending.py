"""Pending files hold the batches that the database could not take, one JSON object on each line.

A server appends to a file of its own, and keeps it locked. The kernel unlocks it when the server ends, and
any server that uses the folder may then take it in.
"""

import errno
import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from io import FileIO
from pathlib import Path
from typing import Any, TypeVar, get_type_hints

from udpgame.storage.batch import Batch, Entry, RoomRow

FOLDER_NAME = "pending"
SUFFIX = ".jsonl"
VERSION = 1
MAX_BYTES = 100_000_000

R = TypeVar("R", Entry, RoomRow)
_TYPES = {
    row: [(int, float) if kind is float else (kind,) for kind in get_type_hints(row).values()]
    for row in (Entry, RoomRow)
}


class PendingFile:
    """This server's own. It exists only while it holds something."""

    def __init__(self, folder: Path, run: str) -> None:
        self.path = folder / f"{run}{SUFFIX}"
        self._file: FileIO | None = None
        self._size = 0

    def append(self, batch: Batch) -> None:
        """Once it returns, the batch survives kill -9 and a power cut. Raises OSError."""
        fields = {"version": VERSION, **batch._asdict()}
        line = json.dumps(fields, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"
        if not self.path.exists():  # The operator may have moved the whole folder away.
            self.close()
        file = self._file = self._file or self._create()
        if self._size + len(line) > MAX_BYTES:
            raise OSError(errno.EFBIG, f"it is at its limit of {MAX_BYTES // 10**6} MB")
        file.truncate(self._size)  # An append that failed may have left half a line.
        if file.write(line) != len(line):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        os.fsync(file.fileno())
        self._size += len(line)

    def close(self) -> None:
        if self._file:
            self._file.close()
        self._file, self._size = None, 0

    def _create(self) -> FileIO:
        # It gets its name only when it is locked, or another server could take it in and delete it.
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with ExitStack() as undo:
            file = undo.enter_context(FileIO(unnamed := self.path.with_suffix(".new"), "a"))
            fcntl.flock(file, fcntl.LOCK_EX)
            unnamed.rename(self.path)
            undo.pop_all()
        return file


class PendingReader:
    """The batches of one file. Iterating raises OSError if the file cannot be read."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.bad_lines = 0
        """Those that are damaged, or are from a later release."""

    def __iter__(self) -> Iterator[Batch]:
        with open(self.path, "rb") as file:
            for line in filter(bytes.strip, file):
                try:
                    batch = _decode(json.loads(line))
                except (ValueError, TypeError, LookupError, RecursionError):
                    # A crash can cut off the last line. No player has been told what that line holds.
                    self.bad_lines += line.endswith(b"\n")
                else:
                    yield batch


def pending_files(folder: Path) -> list[Path]:
    """Oldest first, because a run's name begins with its time."""
    return sorted(filter(os.path.isfile, folder.glob(f"*{SUFFIX}")))


def is_abandoned(path: Path) -> bool:
    """Whether the server that wrote it has ended."""
    with suppress(BlockingIOError, FileNotFoundError), open(path, "rb") as file:
        fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        return True
    return False


def pending_batches(folder: Path) -> Iterator[Batch]:
    """All that can be read, whoever wrote them."""
    for path in pending_files(folder):
        with suppress(OSError):
            yield from PendingReader(path)


def _decode(fields: Any) -> Batch:
    run, number = fields["run"], fields["number"]
    if fields["version"] != VERSION or not (type(run) is str and type(number) is int):
        raise ValueError("not a batch of this version")
    results = [_row(Entry, values) for values in fields["results"]]
    rooms = [_row(RoomRow, values) for values in fields["rooms"]]
    return Batch(_storable(run), _storable(number), results, rooms)


def _row(row: type[R], values: Any) -> R:
    if not all(type(value) in types for value, types in zip(values, _TYPES[row], strict=True)):
        raise TypeError("a value of the wrong type")
    return row._make(map(_storable, values))


def _storable(value: Any) -> Any:
    """A value that SQLite refused would hold up every batch after it. Raises ValueError."""
    if isinstance(value, str):
        value.encode()
    elif not abs(value) < 2**63:  # This rejects NaN too.
        raise ValueError("a number out of range")
    return value
