"""A trained policy as an ordinary bot."""

import random
from collections.abc import Callable
from typing import Any, SupportsIndex

from udpgame.games import Bot, Moment
from udpgame.games.game import AnyGame
from udpgame.rl.adapter import Adapter, Observation


def as_bot(game: str | AnyGame, policy: Callable[[Observation], SupportsIndex]) -> Callable[[], Bot[Any]]:
    """A class for `--bot`. `policy` takes an observation, and returns an action's number."""
    adapter = Adapter(game)

    class PolicyBot:
        def __init__(self) -> None:
            self._next_tick = 0
            # It acts while the player is not in play, for example to ask for the next round.
            self._games_own_bot = adapter.game.bot(random.Random(random.getrandbits(64)))

        def __call__(self, moment: Moment[Any]) -> str | None:
            if not adapter.learning.is_playing(moment):
                return self._games_own_bot(moment)
            # In training, an observation always shows the effect of the last action.
            if moment.pending or moment.tick < self._next_tick:
                return None
            self._next_tick = moment.tick + adapter.learning.ticks_per_step
            return adapter.words(policy(adapter.observe(moment)))

    return PolicyBot
