"""Why something cannot be stored, and what the operator can do about it."""

import errno
import sqlite3
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple


class Cause(StrEnum):
    LOCKED = "locked"
    FULL = "full"
    DAMAGED = "damaged"
    INCOMPATIBLE = "incompatible"
    UNWRITABLE = "unwritable"
    SLOW = "slow"
    FAILED = "failed"


class Trouble(NamedTuple):
    cause: Cause
    problem: str
    cure: str

    def __str__(self) -> str:
        return f"{self.problem}; {self.cure}"


class ScoresError(Exception):
    """The file is not a score table that this release can use. The message is one line."""

    def __init__(self, trouble: Trouble) -> None:
        super().__init__(str(trouble))
        self.trouble = trouble


_SQLITE_CAUSES = {
    sqlite3.SQLITE_BUSY: Cause.LOCKED,
    sqlite3.SQLITE_LOCKED: Cause.LOCKED,
    sqlite3.SQLITE_FULL: Cause.FULL,
    sqlite3.SQLITE_CORRUPT: Cause.DAMAGED,
    sqlite3.SQLITE_NOTADB: Cause.DAMAGED,
    sqlite3.SQLITE_ERROR: Cause.DAMAGED,  # A table or a column is missing.
    sqlite3.SQLITE_READONLY: Cause.UNWRITABLE,
    sqlite3.SQLITE_CANTOPEN: Cause.UNWRITABLE,
    sqlite3.SQLITE_PERM: Cause.UNWRITABLE,
}
_SYSTEM_CAUSES: dict[int | None, Cause] = {
    errno.EWOULDBLOCK: Cause.LOCKED,
    errno.ENOSPC: Cause.FULL,
    errno.EDQUOT: Cause.FULL,
    errno.EACCES: Cause.UNWRITABLE,
    errno.EPERM: Cause.UNWRITABLE,
    errno.EROFS: Cause.UNWRITABLE,
}
_ADVICE = {
    Cause.LOCKED: ("{} is locked", "end the other program's transaction, or close that program"),
    Cause.FULL: ("the disk that holds {} is full", "free some space"),
    Cause.DAMAGED: ("{} is damaged, or is not a score table", "restore a backup, or move it away"),
    Cause.UNWRITABLE: ("cannot write {}", "let the server's user write it and its folder"),
    Cause.SLOW: ("the disk that holds {} is too slow, or is stuck", "check that disk and what else uses it"),
}


def describe(cause: Cause, path: Path) -> Trouble:
    problem, cure = _ADVICE[cause]
    return Trouble(cause, problem.format(path), cure)


def diagnose(error: Exception, path: Path) -> Trouble:
    """What an exception from using `path` means."""
    if isinstance(error, ScoresError):
        return error.trouble
    code = getattr(error, "sqlite_errorcode", 0)
    if code == sqlite3.SQLITE_IOERR_SHMSIZE:  # The first thing that fails on a full disk, before any write.
        return describe(Cause.FULL, path)
    # The low byte of SQLite's extended code is its primary code.
    cause = _SYSTEM_CAUSES.get(error.errno) if isinstance(error, OSError) else _SQLITE_CAUSES.get(code & 0xFF)
    if cause:
        return describe(cause, path)
    reason = getattr(error, "strerror", None) or error
    return Trouble(Cause.FAILED, f"cannot use {path}: {reason}", "check its folder and its disk")
