"""Between a game's views and actions, and an agent's arrays and numbers."""

import operator
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import NDArray

from udpgame.games import Game, Moment
from udpgame.games.game import AnyGame
from udpgame.games.registry import find_game

Observation: TypeAlias = NDArray[np.float32]


class Adapter:
    """An environment and a bot both use this, so a policy meets the same arrays in training and in play."""

    def __init__(self, game: str | AnyGame) -> None:
        self.game = game if isinstance(game, Game) else find_game(game)
        if self.game.learning is None:
            raise ValueError(f"{self.game.name} has no environment, because its Game has no `learning`")
        self.learning = self.game.learning

    def observe(self, moment: Moment[Any]) -> Observation:
        return np.array(self.learning.observe(moment), np.float32)

    def words(self, action: SupportsIndex) -> str | None:
        actions = self.learning.actions
        try:
            if 0 <= (index := operator.index(action)) < len(actions):
                return actions[index]
        except TypeError:
            pass
        raise ValueError(f"an action is a whole number from 0 to {len(actions) - 1}, not {action!r:.40}")
