"""Who presses the keys in an experiment: a game's bot, held to a person's pace."""

from dataclasses import replace
from random import Random
from typing import Any

from udpgame.games import Action, Input, Moment
from udpgame.games.game import AnyGame

KEYSTROKE_SECONDS = (0.3, 0.7)


class Typist:
    """The bot chooses which key, but never when.

    A bot acts when a view arrives and waits while the link is bad, so its own timing would hide the very
    delays that are being measured.
    """

    def __init__(self, game: AnyGame, generator: Random) -> None:
        self._game = game
        self._random = generator
        self._bot = game.bot(Random(generator.random()))
        self._wish: Action | None = None
        # Where each move must wait for the view of the one before, a key pressed blind is fatal.
        plain = () if game.input is Input.LOCKSTEP else game.actions
        self._idle_keys = [Action(usage) for usage in plain if " " not in usage]

    def see(self, moment: Moment[Any]) -> None:
        if self._wish:
            self._bot(replace(moment, pending=(*moment.pending, self._wish)))
        elif words := self._bot(moment):
            self._wish = self._game.action_set.parse(words)

    def press(self) -> Action | None:
        """What the bot wants, or else any key."""
        wish, self._wish = self._wish, None
        return wish or (self._random.choice(self._idle_keys) if self._idle_keys else None)
