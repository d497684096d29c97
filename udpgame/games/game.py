"""A game: the parts of the contract, bound under a name."""

import random
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

from udpgame.games.actions import Action, ActionSet, Input
from udpgame.games.codec import Codec, Snapshot
from udpgame.games.frontend import Bot, Frontend, Moment
from udpgame.games.learning import Learning
from udpgame.games.options import Option
from udpgame.games.rules import Rules, Setup

R = TypeVar("R", bound=Rules)
V = TypeVar("V")

SHORTEST_PERIOD, LONGEST_PERIOD = 0.005, 60


@dataclass(frozen=True)
class Rounds:
    """How a game is played in a match. The engine makes new rules for each round.

    A round ends when `Rules.round_winner` says so, when only one player is left, or at the time limit.
    """

    seats: int
    """The most players in one round."""
    seconds: float
    """The time limit. The highest score among the players who are left then wins."""

    def __post_init__(self) -> None:
        if not (self.seats >= 2 and 0 < self.seconds <= 86_400):
            raise ValueError(f"a round needs 2 seats or more, and a time limit of up to a day: {self}")


@dataclass(frozen=True, kw_only=True)
class Game(Generic[R, V]):
    name: str
    summary: str
    """One short line, for menus."""
    period: float
    actions: tuple[str, ...]
    """Each action's usage, such as "fire" or "goto X Y". The order is the wire's: only append."""
    rules: Callable[[Setup], R]
    codec: Codec[R, V]
    frontend: Callable[[], Frontend[V]]
    bot: Callable[[random.Random], Bot[V]]
    """Makes a bot for one connection."""
    input: Input = Input.LATEST
    options: tuple[Option[Any], ...] = ()
    solo_fillers: int = 3
    """How many of the server's bots to ask for when somebody plays alone."""
    sprites: Path | None = None
    """The file that describes each `Entity.sprite` to pixel displays."""
    predict: Callable[[Sequence[Moment[V]], Sequence[Sequence[Action]]], V | None] | None = None
    """A pure function of `(history, commands)`: the view some ticks from now, or None to show the server's.

    `history` is the last second of the server's moments, newest last. `commands` has one entry for each
    tick after the newest: this player's actions in it. It is not called if the input is LOCKSTEP.
    """
    rounds: Rounds | None = None
    """Give this to let a room's host choose a match."""
    learning: Learning[V] | None = None
    """Give this to make the game an environment of `udpgame.rl`."""

    def __post_init__(self) -> None:
        """A game that could never run fails here, as it is imported, and not in a running server."""
        if not SHORTEST_PERIOD <= self.period <= LONGEST_PERIOD:
            raise ValueError(f"a period is from {SHORTEST_PERIOD} to {LONGEST_PERIOD} s, not {self.period}")
        actions = ActionSet(self.actions)
        for words in filter(None, self.learning.actions if self.learning else ()):
            actions.parse(words)

    @cached_property
    def action_set(self) -> ActionSet:
        return ActionSet(self.actions)

    def decode_untrusted(self, snapshot: Snapshot) -> V:
        """The codec's view, with every kind of malformed input reported as ValueError."""
        try:
            return self.codec.decode(snapshot)
        except (LookupError, struct.error) as error:
            raise ValueError(f"malformed {self.name} snapshot: {error}") from error


AnyGame = Game[Any, Any]
