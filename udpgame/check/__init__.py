"""Checks that a game keeps the contract. `udpgame check` runs them, and so do the built-in games' tests."""

from collections.abc import Callable
from typing import NamedTuple

from udpgame.check import (
    bot,
    codec,
    description,
    determinism,
    keys,
    learning,
    match,
    prediction,
    rules,
    scene,
)
from udpgame.games.game import AnyGame


class Check(NamedTuple):
    part: str
    claim: str
    run: Callable[[AnyGame], None]
    """Raises ContractError, or whatever the game raised."""
    is_advice: bool = False
    """A game that fails it still works, so it gives only a warning."""
    needs: str = ""
    """An optional field of `Game`, without which it does not apply."""

    def applies_to(self, game: AnyGame) -> bool:
        return not self.needs or bool(getattr(game, self.needs))


# Each check uses few parts that come after it, so the first failure points to the faulty part.
CHECKS = (
    Check("game", "its actions and options are well formed", description.well_formed),
    Check("game", "its text fits the menus", description.fits_the_menus, is_advice=True),
    Check("rules", "players join, act and leave at any time", rules.players_come_and_go),
    Check("rules", "any command that a client can send is run", rules.any_command),
    Check("codec", "every snapshot decodes to a view, with JSON and scores", codec.views),
    Check("bot", "it chooses the game's actions, and changes no view", bot.plays_fairly),
    Check("bot", "it acts", bot.acts, is_advice=True),
    Check("codec", "each player sees their true score", codec.true_scores),
    Check("rules", "the server's bots play too, at any period", rules.with_bots),
    Check("rules", "a crowd is admitted or refused, and bots keep nobody out", rules.crowd),
    Check("scene", "it can be drawn at any size, for players and spectators", scene.any_viewport),
    Check("scene", "it is ASCII when the terminal has no Unicode", scene.ascii_on_request, is_advice=True),
    Check("keys", "each key has a name that the displays use", keys.names),
    Check("keys", "each key and click gives one of the game's actions, or none", keys.give_actions),
    Check("prediction", "it is pure, changes no score, and can be drawn", prediction.pure, needs="predict"),
    Check("match", "its rounds can be played, and watched from the queue", match.rounds, needs="rounds"),
    Check("learning", "observations keep their length and range", learning.observations, needs="learning"),
    Check("codec", "damaged snapshots are refused, or can be shown", codec.damaged, is_advice=True),
    Check("determinism", "the seed and the commands decide everything", determinism.repeats),
)
