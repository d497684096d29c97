"""Becoming a daemon by a double fork. A pipe tells the waiting command whether the start succeeded."""

import os
import sys
import traceback
from collections.abc import Callable

from udpgame.daemon.config import StartError
from udpgame.daemon.descriptors import close_inherited
from udpgame.games.errors import game_traceback

Announce = Callable[[str], None]
_STARTED, _FAILED = b"+", b"-"


def detach(serve: Callable[[Announce], None]) -> str:
    """Run `serve` as a daemon. Returns what it announces once it is serving, or raises its StartError."""
    reading, writing = os.pipe()
    if child := os.fork():
        os.close(writing)
        os.waitpid(child, 0)
        with open(reading, "rb") as pipe:
            result, text = pipe.read(1), os.fsdecode(pipe.read())
        if result != _STARTED:
            raise StartError(text or "the daemon died while starting; run it with --foreground to see why")
        return text

    try:
        close_inherited(keep=writing)  # Another process may be waiting for one of them to close.
        os.setsid()
        if not os.fork():  # The grandchild does not lead its session, so it can never acquire a terminal.
            _run_daemon(serve, writing)
    finally:
        os._exit(0)


def _run_daemon(serve: Callable[[Announce], None], pipe: int) -> None:
    def report(result: bytes, text: str) -> None:
        with open(pipe, "wb") as file:
            file.write(result + os.fsencode(text))

    def announce(text: str) -> None:
        os.chdir("/")
        null = os.open(os.devnull, os.O_RDWR)
        for standard in (0, 1, 2):  # Otherwise a reader of the command's output would wait for ever.
            os.dup2(null, standard)
        os.close(null)
        report(_STARTED, text)

    try:
        serve(announce)
    except StartError as error:
        print(game_traceback(error), end="", file=sys.stderr, flush=True)
        report(_FAILED, str(error))
    except Exception:
        traceback.print_exc(file=sys.stderr)
