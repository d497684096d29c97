"""The check that a command with a socket for each player makes before it opens any."""

from udpgame.cli.command import CommandError
from udpgame.daemon.descriptors import open_file_limit, raise_open_file_limit

SPARE = 24
"""For the standard streams, the event loop, name lookups and modules that are imported later."""


def require_sockets(count: int, flag: str) -> None:
    """`flag` is the argument that set `count`."""
    raise_open_file_limit()
    if (needed := count + SPARE) > (limit := open_file_limit()):
        raise CommandError(
            f"{flag} {count} needs {needed} open files, and this process may have {limit};"
            f" lower {flag}, or raise the hard limit (`ulimit -Hn` shows it)"
        )
