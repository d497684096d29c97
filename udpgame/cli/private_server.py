"""A server of one's own, for playing alone or hosting friends, which cannot outlive its owner."""

import json
import os
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from udpgame.cli.command import print_error
from udpgame.daemon.config import StartError
from udpgame.games.registry import DEFAULT_GAME, find_game

STOP_SECONDS = 5.0
SHOWN_BYTES = 16_000
_GRID_SIZE = 16


@contextmanager
def private_server(
    *,
    port: int = 0,
    reachable: bool = False,
    game: str = DEFAULT_GAME,
    bots: int = 0,
    secret_file: str | Path | None = None,
    flags: Sequence[str] = (),
) -> Iterator[int]:
    """Yields the UDP port, at 127.0.0.1, once the server is serving. Raises StartError if it cannot.

    It runs as a process of its own, so that drawing never delays a tick. It stops when its standard input
    closes, which the kernel sees to even if this process is killed. `flags` are more of gameserver379's.
    When it has stopped, this prints the tracebacks that it logged, and whatever its games printed.
    """
    positional = (_GRID_SIZE, find_game(DEFAULT_GAME).period, port, secrets.randbits(32))
    command = [sys.executable, "-P", "-m", "udpgame.cli.gameserver", *map(str, positional), "--attached"]
    command += [f"--game={game}", f"--bots={bots}"]
    command += [] if reachable else ["--bind=127.0.0.1"]
    command += [f"--secret-file={secret_file}"] if secret_file else []
    pipe = subprocess.PIPE
    # A file, because a pipe that nobody reads during the game would fill up, and block the server.
    with tempfile.TemporaryFile() as errors:
        # In its own session, Ctrl-C and Ctrl-Z at the owner's terminal do not reach it.
        server = subprocess.Popen(
            [*command, *flags], stdin=pipe, stdout=pipe, stderr=errors, start_new_session=True
        )
        assert server.stdout
        announcement = None
        try:
            # A game may print lines of its own as it is imported.
            if announcement := next((line for line in server.stdout if line.startswith(b'{"pid":')), None):
                yield json.loads(announcement)["port"]
        finally:
            _stop(server)
            output, complaint = _tail(errors), ""
            if not announcement:
                output, _, complaint = output.rpartition("\n")
            print_error(output)
    if not announcement:
        raise StartError(complaint.removeprefix("gameserver379: ") or "the server died while starting")


def _stop(server: subprocess.Popen[bytes]) -> None:
    try:
        server.communicate(timeout=STOP_SECONDS)
    except subprocess.TimeoutExpired:
        server.kill()
        server.wait()


def _tail(file: IO[bytes]) -> str:
    file.seek(max(file.seek(0, os.SEEK_END) - SHOWN_BYTES, 0))
    return file.read().decode(errors="replace").strip()
