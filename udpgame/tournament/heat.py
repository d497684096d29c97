"""Playing one heat, with all its bots in this process."""

import importlib
import random
import sys
import zlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from udpgame.games import Action, Bot, Moment, Snapshot
from udpgame.games.game import AnyGame
from udpgame.simulation.round import Round
from udpgame.user_bots import BotError, MakeBot, users_traceback

Announce = Callable[[int, int], None]
"""Tells the watchdog the player whose bot runs now, or 0 if none does, and the tick."""


class Forfeit(NamedTuple):
    tick: int
    """From here on its player stays in the game, and does nothing."""
    reason: str
    traceback: str = ""
    hung: bool = False

    @classmethod
    def from_error(cls, tick: int, error: BaseException) -> "Forfeit":
        if isinstance(error, BotError):
            return cls(tick, str(error), users_traceback(error.__cause__) if error.__cause__ else "")
        return cls(tick, f"raised {type(error).__name__}", users_traceback(error))


class HeatResult(NamedTuple):
    scores: list[float]
    """In the order of the seats."""
    forfeits: dict[int, Forfeit]
    """By player id, which is the seat's number."""
    snapshots: list[Snapshot]
    """A spectator's, if they were asked for."""
    names: Mapping[int, str]


class Seat:
    def __init__(self, game: AnyGame, make_bot: MakeBot, seed: str) -> None:
        self._game = game
        self._make_bot = make_bot
        self._generator = random.Random(seed)
        self._bot: Bot[Any] | None = None

    def choose(self, moment: Moment[Any]) -> Action | None:
        # All bots share the `random` module. This keeps one that seeds it from steering the others.
        random.seed(self._generator.getrandbits(64))
        if self._bot is None:
            self._bot = self._make_bot(self._game, self._generator)
        words: object = self._bot(moment)
        if not isinstance(words, str | None):
            raise BotError(f"returned {words!r:.40}; return an action as text, or None")
        try:
            return self._game.action_set.parse(words) if words else None
        except ValueError as error:
            raise BotError(f"returned a wrong action: {error}") from None


def play(
    round: Round, seats: Mapping[int, Seat], known: Mapping[int, Forfeit], announce: Announce, record: bool
) -> HeatResult:
    """`known` has the forfeits that are certain already. Those bots are stopped before they fail again."""
    forfeits = dict(known)
    snapshots = [round.spectator_snapshot()] if record else []
    while not (round.decided or round.out_of_time):
        actions = {}
        for player, moment in round.moments().items():
            if player in forfeits and moment.tick >= forfeits[player].tick:
                continue
            announce(player, moment.tick)
            try:
                if action := seats[player].choose(moment):
                    actions[player] = action
            except BaseException as error:
                forfeits[player] = Forfeit.from_error(moment.tick, error)
        announce(0, 0)
        round.step(actions)
        if record:
            snapshots.append(round.spectator_snapshot())
    names = round.simulation.roster.names
    return HeatResult(_with_forfeits(round.finish(), forfeits), forfeits, snapshots, names)


def _with_forfeits(scores: Sequence[float], forfeits: Mapping[int, Forfeit]) -> list[float]:
    """A forfeit scores 0, or the heat's lowest score if that is less, so that failing never pays."""
    lowest = min(0, *scores)
    return [lowest if player in forfeits else score for player, score in enumerate(scores, 1)]


def seed_global_generators(seed: str) -> None:
    random.seed(seed)
    if "numpy" in sys.modules:
        importlib.import_module("numpy.random").seed(zlib.crc32(seed.encode()))
