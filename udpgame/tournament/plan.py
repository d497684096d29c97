"""What the command's process sends to a worker."""

from collections.abc import Mapping
from typing import NamedTuple

from udpgame.games.registry import parse_options
from udpgame.simulation.round import RoundSettings
from udpgame.tournament.heat import Forfeit
from udpgame.tournament.schedule import Heat
from udpgame.user_bots import Reference


class Plan(NamedTuple):
    game: str
    bots: tuple[Reference, ...]
    seed: int
    time_limit: float
    """The seconds that one call to a bot may take."""
    assignments: tuple[str, ...] = ()
    """The game's options as GAME.OPTION=VALUE, because their values may not survive pickling."""
    seconds: float | None = None

    def settings(self) -> RoundSettings:
        return RoundSettings(parse_options(self.assignments).get(self.game, {}), self.seconds)


class Job(NamedTuple):
    heat: Heat
    withdrawn: Mapping[int, Forfeit]
    """The bots that are not to be called, by index."""
    inspect: bool = False
    """Whether to record the heat, and to show what its bots print."""
