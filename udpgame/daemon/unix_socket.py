"""Both ends of a Unix socket that lies beside the pid file."""

import socket
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager, suppress
from pathlib import Path

from udpgame.daemon.config import start_step

_MAX_SOCKET_PATH = 100


@contextmanager
def listening(path: Path, purpose: str, owner_only: bool = False) -> Iterator[socket.socket]:
    """Call it only with the pid file locked: a socket that is already there is then a dead server's."""
    with socket.socket(socket.AF_UNIX) as listener:
        with start_step(f"make the {purpose} socket {path}", "choose another place with --pidfile"):
            if path.is_socket():
                path.unlink()
            _with_short_path(listener.bind, path)
            if owner_only:
                path.chmod(0o600)  # Nobody can connect before `listen`, so this is soon enough.
        try:
            listener.listen()
            yield listener
        finally:
            with suppress(OSError):
                path.unlink()


@contextmanager
def connect(path: Path, timeout: float) -> Iterator[socket.socket]:
    with socket.socket(socket.AF_UNIX) as sock:
        sock.settimeout(timeout)
        _with_short_path(sock.connect, path)
        yield sock


def _with_short_path(use: Callable[[str], None], path: Path) -> None:
    """A socket's address holds about a hundred bytes, and a path may be longer."""
    if len(bytes(path)) <= _MAX_SOCKET_PATH:
        use(str(path))
    else:
        with chdir(path.parent):
            use(path.name)
