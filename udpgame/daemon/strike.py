"""`udpgame strike`: deleting a name from a running server's score table."""

import sqlite3
import time

from udpgame.daemon.control import ControlError
from udpgame.protocol.labels import skeleton
from udpgame.storage.database import strike_name
from udpgame.storage.scorekeeper import Scorekeeper
from udpgame.storage.scores import read_standings
from udpgame.storage.trouble import ScoresError, diagnose

SAVE_SECONDS, POLL_SECONDS = 1.0, 0.02
NAMES_SHOWN = 5


def strike(keeper: Scorekeeper, typed: str, game: str) -> tuple[str, list[tuple[str, float]]]:
    """Returns the name as it was stored, and each game and score that it had."""
    # A player who has just been kicked has a result on its way, which would bring the name back.
    submitted, deadline = keeper.submitted, time.monotonic() + SAVE_SECONDS
    while keeper.saved < submitted and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
    if keeper.trouble or keeper.saved < submitted:
        raise ControlError(f"nothing was struck: {keeper.trouble or 'the disk is slow; try again'}")
    try:
        if struck := strike_name(keeper.path, typed, game):
            return typed, struck
        name = _only_lookalike(typed, game, {standing.name for standing in read_standings(keeper.path, game)})
        return name, strike_name(keeper.path, name, game)
    except (ScoresError, sqlite3.Error, OSError) as error:
        raise ControlError(f"nothing was struck: {diagnose(error, keeper.path)}") from None


def _only_lookalike(typed: str, game: str, names: set[str]) -> str:
    """A name may hold characters that the operator can neither see nor type."""
    found = sorted(name for name in names if skeleton(name) == skeleton(typed))
    if not found:
        raise ControlError(f"{typed!r} has no {game and game + ' '}score; `udpgame scores` lists who has")
    if len(found) > 1:
        listed = ", ".join(map(ascii, found[:NAMES_SHOWN]))
        raise ControlError(f"{len(found)} names look like that ({listed}); give one exactly")
    return found[0]
