"""A server of one's own, for playing alone or hosting friends, which cannot outlive its owner."""

import json
import secrets
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from udpgame.daemon.config import StartError
from udpgame.games.registry import DEFAULT_GAME, find_game

STOP_SECONDS = 5.0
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
    """
    positional = (_GRID_SIZE, find_game(DEFAULT_GAME).period, port, secrets.randbits(32))
    command = [sys.executable, "-P", "-m", "udpgame.cli.gameserver", *map(str, positional), "--attached"]
    command += [f"--game={game}", f"--bots={bots}"]
    command += [] if reachable else ["--bind=127.0.0.1"]
    command += [f"--secret-file={secret_file}"] if secret_file else []
    pipe = subprocess.PIPE
    # In its own session, Ctrl-C and Ctrl-Z at the owner's terminal do not reach it.
    server = subprocess.Popen(
        [*command, *flags], stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
    )
    assert server.stdout and server.stderr
    try:
        if not (announcement := server.stdout.readline()):
            complaint = server.stderr.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise StartError(complaint.removeprefix("gameserver379: ") or "the server died while starting")
        yield json.loads(announcement)["port"]
    finally:
        try:
            server.communicate(timeout=STOP_SECONDS)
        except subprocess.TimeoutExpired:
            server.kill()
            server.wait()
