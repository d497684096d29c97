"""Checks that the same seed and commands always give the same game."""

import json
import os
import subprocess
import sys
import zlib
from itertools import zip_longest

from udpgame.check.errors import ContractError
from udpgame.check.recording import play
from udpgame.games.game import AnyGame

SECONDS = 15
_IN_ANOTHER_PROCESS = """
import sys
from udpgame.check.determinism import checksums
from udpgame.games.registry import find_game
print("\\n", checksums(find_game(sys.argv[1]), reverse=True))
"""


def checksums(game: AnyGame, reverse: bool = False) -> list[int]:
    """One for each tick, of its snapshots and outcomes."""
    return [
        zlib.crc32(repr([checked.history[-1], checked.outcomes[-1]]).encode())
        for checked in play(game, SECONDS, bots=True, reverse=reverse)
    ]


def repeats(game: AnyGame) -> None:
    """One more run, with everything changed that must not matter. Only if it differs are there others."""
    first = checksums(game)
    if (elsewhere := _checksums_in_another_process(game)) == first:
        return
    _compare(
        first,
        checksums(game),
        "take random numbers from setup.generator(), and in a bot from its argument; read no clock; "
        "keep no state in a class or a module",
    )
    _compare(first, checksums(game, reverse=True), "the order of `commands` matters; sort the players")
    _compare(first, elsewhere, "a set of strings has another order in each process; sort it")


def _compare(first: list[int], second: list[int], advice: str) -> None:
    for tick, (one, other) in enumerate(zip_longest(first, second), 1):
        if one != other:
            raise ContractError(f"two runs with the same seed and commands differ in tick {tick}: {advice}")


def _checksums_in_another_process(game: AnyGame) -> list[int]:
    command = [sys.executable, "-P", "-c", _IN_ANOTHER_PROCESS, game.name]
    environment = {**os.environ, "PYTHONHASHSEED": "random"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise ContractError(f"the same game failed in another process:\n{done.stderr.rstrip()}")
    result: list[int] = json.loads(done.stdout.splitlines()[-1])  # The game may have printed lines too.
    return result
