"""The double fork, with a pipe on which the daemon tells the waiting command how its start went."""

import os
import sys
import traceback
from collections.abc import Callable

from udpgame.daemon.config import StartError

Announce = Callable[[str], None]
_SERVING, _FAILED = b"+", b"-"


def detach(serve: Callable[[Announce], None]) -> str:
    """Run `serve` as a daemon. Returns what it announces once it is serving, or raises its StartError."""
    while (spare := os.open(os.devnull, os.O_RDWR)) <= 2:
        pass  # A standard stream was closed, and no socket may be given its number.
    os.close(spare)
    reading, writing = os.pipe()
    if child := os.fork():
        os.close(writing)
        os.waitpid(child, 0)
        with open(reading, "rb") as pipe:
            verdict, text = pipe.read(1), os.fsdecode(pipe.read())
        if verdict != _SERVING:
            raise StartError(text or "the daemon died while starting; run it with --foreground to see why")
        return text

    try:
        os.closerange(3, writing)  # Whatever else was inherited, somebody may be waiting for it to close.
        os.closerange(writing + 1, os.sysconf("SC_OPEN_MAX"))
        os.setsid()
        if not os.fork():  # Not being the session's leader, the grandchild can never acquire a terminal.
            _be_daemon(serve, writing)
    finally:
        os._exit(0)


def _be_daemon(serve: Callable[[Announce], None], pipe: int) -> None:
    def tell(verdict: bytes, text: str) -> None:
        with open(pipe, "wb") as file:
            file.write(verdict + os.fsencode(text))

    def announce(text: str) -> None:
        os.chdir("/")
        nowhere = os.open(os.devnull, os.O_RDWR)
        for standard in (0, 1, 2):  # Or whoever reads the command's output would wait for ever.
            os.dup2(nowhere, standard)
        os.close(nowhere)
        tell(_SERVING, text)

    try:
        serve(announce)
    except StartError as error:
        tell(_FAILED, str(error))
    except Exception:
        traceback.print_exc(file=sys.stderr)
