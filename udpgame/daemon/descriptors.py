"""This process's file descriptors: which are open, and how many may be."""

import os
import resource
from contextlib import suppress

MAX_OPEN_FILES = 1 << 20
"""Linux's default ceiling. The hard limit may be far higher, or infinite, which macOS refuses to grant."""


def reserve_standard_descriptors() -> None:
    """If 0, 1 or 2 is closed, the next socket would get that number, and with it our output."""
    while (fd := os.open(os.devnull, os.O_RDONLY)) <= 2:
        pass
    os.close(fd)


def close_inherited(keep: int) -> None:
    """Close all but the standard streams and `keep`. The limit may be billions, so list the open ones."""
    for fd in map(int, os.listdir("/dev/fd")):
        if fd > 2 and fd != keep:
            with suppress(OSError):  # The listing's own descriptor is already closed.
                os.close(fd)


def raise_open_file_limit() -> None:
    """The usual limit is 1,024. A client needs one socket, and a TCP peer two. Children inherit the limit."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = hard if 0 <= hard < MAX_OPEN_FILES else MAX_OPEN_FILES
    if 0 <= soft < wanted:  # Before Python 3.15, an infinite limit is -1 on Linux.
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def open_file_limit() -> int:
    soft, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return soft if soft >= 0 else MAX_OPEN_FILES
