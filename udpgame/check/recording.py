"""An ordinary game, played for the checks that need views to work on."""

import math
import random
from collections.abc import Iterator
from typing import Any

from udpgame.check.checked_simulation import CheckedSimulation, moment_of
from udpgame.games import Moment, Setup, Snapshot
from udpgame.games.game import AnyGame

MAX_TICKS = 800
RECORDED_SECONDS = 40
LEAVE_TICKS, JOIN_TICKS = 307, 211
"""Primes, so that people come and go at different points of a game's own cycle."""

_recordings: dict[int, tuple[AnyGame, list[dict[int, Snapshot]]]] = {}
"""By id, because a game may not be hashable. Keeping the game stops its id from being reused."""


def ticks(game: AnyGame, seconds: float) -> int:
    return max(10, min(MAX_TICKS, math.ceil(seconds / game.period)))


def play(game: AnyGame, seconds: float, *, bots: bool, reverse: bool = False) -> Iterator[CheckedSimulation]:
    """Yield after each tick. A few people join and leave, and press a random key about once a second.

    With `bots`, the game's bot chooses their other keys, and one of the server's bots plays too.
    `reverse` turns round the order of the players in each tick's commands.
    """
    checked, generator = CheckedSimulation(game, Setup("play", game.period), int(bots)), random.Random(1)
    for tick in range(1, ticks(game, seconds) + 1):
        if tick % LEAVE_TICKS == 0 and checked.people:
            checked.leave(checked.people[0])
        if len(checked.people) < 2 or tick % JOIN_TICKS == 0:
            checked.join()
        commands = checked.bot_commands() if bots else {}
        commands |= checked.random_commands(generator, range(400), chance=game.period)
        checked.step(dict(sorted(commands.items(), reverse=reverse)))
        yield checked


def recording(game: AnyGame) -> list[dict[int, Snapshot]]:
    """Each tick's snapshots, by player."""
    if id(game) not in _recordings:
        try:
            *_, checked = play(game, RECORDED_SECONDS, bots=True)
        except Exception:  # A faulty bot is reported by its own check, and must not stop the others.
            checked = None
        if not checked:
            *_, checked = play(game, RECORDED_SECONDS, bots=False)
        _recordings[id(game)] = game, checked.history
    return _recordings[id(game)][1]


def recorded_moments(game: AnyGame, every: int) -> dict[int, list[Moment[Any]]]:
    """Each connection's moments: its first and last, and one tick in `every`, as if the rest were lost."""
    history = recording(game)
    by_player: dict[int, list[Moment[Any]]] = {}
    for index, (snapshots, following) in enumerate(zip(history, [*history[1:], {}], strict=True)):
        for player, snapshot in snapshots.items():
            if index % every == 0 or player not in following or player not in by_player:
                by_player.setdefault(player, []).append(moment_of(game, snapshot, player))
    return by_player


def contents(game: AnyGame, view: object) -> str:
    """Text that changes if the view does, even for a class with no `__repr__` or `__eq__` of its own."""
    return repr([getattr(view, "__dict__", None) or view, game.codec.to_json(view)])
