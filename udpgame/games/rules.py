"""The server's half of a game. Rules read no clock and do no I/O: time is the tick number."""

import math
import random
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeVar, cast

from udpgame.games.actions import Action
from udpgame.games.options import Option

T = TypeVar("T")


@dataclass(frozen=True)
class Setup:
    """What a room gives its rules."""

    seed: str
    period: float
    options: Mapping[str, object] = field(default_factory=dict)
    named: bool = False
    """A player chose this room's name, so its players mean to stay together."""
    in_match: bool = False
    """These rules run one round of a match. All its players are admitted before the first step."""
    exact_bots: bool = False
    """The room's host chose the number of bots, so a game should not fill its empty places with more."""

    def option(self, option: Option[T]) -> T:
        return cast(T, self.options.get(option.name, option.default))

    def generator(self, purpose: str = "") -> random.Random:
        """A stream of its own for each purpose, so that one kind of draw never shifts another."""
        return random.Random(f"{self.seed}/{purpose}")

    def ticks(self, seconds: float) -> int:
        """The fewest ticks that last this long."""
        return math.ceil(round(seconds / self.period, 9))

    @property
    def linger_ticks(self) -> int:
        """How many snapshots must carry a brief event, such as a shot, for it to survive loss."""
        return max(3, self.ticks(0.5))


@dataclass(frozen=True)
class Player:
    id: int
    """Counts this room's joins from 1, and is never reused."""
    name: str
    token: str = field(default="", repr=False)
    """Opaque, and for the rules alone: equal for players who gave the same `name#secret`."""
    filler: bool = False
    """One of the server's own bots."""
    label: str = ""
    """The name as the others see it, such as "ada (2)". Use it in text for players."""


class Refusal(Exception):
    """Raised to turn a player or spectator away. The message is shown to them."""

    def __init__(self, message: str, *, try_elsewhere: bool = False) -> None:
        super().__init__(message)
        self.try_elsewhere = try_elsewhere
        """Whether a player who asked for no particular room should be found another."""


class RoomFull(Refusal):
    """A refusal for lack of space. A player who asked for any room of this game is found another.

    One who asked for no game, and so came to the room `main`, is found another only with `try_elsewhere`.
    """


@dataclass(frozen=True)
class Ended:
    """The rules have removed this player, who gets this tick's snapshot and then a goodbye."""

    player: int
    reason: Literal["killed", "finished"]
    score: float
    detail: str = ""


@dataclass(frozen=True)
class Result:
    """A score for the high-score table and the room's tally."""

    player: int
    score: float
    challenge: str = ""
    """If given, the score is credit for this challenge, which each name earns only once."""


@dataclass(frozen=True)
class Tell:
    """Text for one player, delivered exactly once. It is cut at 255 bytes."""

    player: int
    text: str


Outcome = Ended | Result | Tell


class Rules(ABC):
    """The state of one room, and every change to it. A room without connections does not tick."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup

    @abstractmethod
    def admit(self, player: Player) -> Mapping[str, object] | None:
        """Add a player, or raise Refusal and change nothing. Facts returned go into the welcome.

        A player who must watch until the next round is admitted too, and waits inside the rules.
        """

    @abstractmethod
    def leave(self, player: int) -> Iterable[Outcome]:
        """Remove a player who left or vanished. Never called for one that the rules ended.

        A player whom this ends gets a goodbye at once, and no further snapshot or tell.
        Leave the others' scores to the next step: at a shutdown everyone leaves, one after another.
        """

    @abstractmethod
    def step(self, tick: int, commands: Mapping[int, Sequence[Action]]) -> Iterable[Outcome]:
        """Run one tick. A command holds one action unless the input is EVERY.

        The first tick is 1, except in rules that replace others: then the count carries on.
        """

    @abstractmethod
    def score(self, player: int) -> float:
        """The score of a player who is in the room."""

    def pending_score(self, player: int) -> float:
        """The points that the player has earned and that no Result holds yet, for the live standings."""
        return 0

    def round_winner(self) -> int | None:
        """In a match: the id of the player who has won this round, 0 for a draw, or None if it goes on."""
        return None

    def admit_spectator(self) -> None:  # noqa: B027
        """Raise Refusal if nobody may watch."""

    def round_in_play(self) -> int:
        """For marking replays: 0 between rounds, and otherwise a number that changes with each round."""
        return 0

    def fillers_wanted(self, asked: int) -> int:
        """How many of the server's bots belong in the room now, given how many were asked for."""
        return asked
