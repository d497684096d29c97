"""The keys that a simulated player presses: a game's bot chooses them, at a person's pace."""

from dataclasses import replace
from random import Random
from typing import Any

from udpgame.games import Action, Input, Moment
from udpgame.games.game import AnyGame

KEYSTROKE_SECONDS = (0.3, 0.7)


class KeystrokeGenerator:
    """The bot chooses which key, but never when.

    A bot acts when a view arrives and waits while the link is bad, so its own timing would hide the very
    delays that are being measured.
    """

    def __init__(self, game: AnyGame, generator: Random) -> None:
        self._game = game
        self._random = generator
        self._bot = game.bot(Random(generator.random()))
        self._next_action: Action | None = None
        # In a lockstep game each move depends on the view before it, so a random key could end the game.
        plain = () if game.input is Input.LOCKSTEP else game.actions
        self._idle_keys = [Action(usage) for usage in plain if " " not in usage]

    def see(self, moment: Moment[Any]) -> None:
        if self._next_action:
            self._bot(replace(moment, pending=(*moment.pending, self._next_action)))
        elif words := self._bot(moment):
            self._next_action = self._game.action_set.parse(words)

    def press(self) -> Action | None:
        """The action that the bot chose, or else a random one."""
        action, self._next_action = self._next_action, None
        return action or (self._random.choice(self._idle_keys) if self._idle_keys else None)
