"""Whether a game refused a person only because one of the server's bots has their seat."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from udpgame.games import Player, Refusal, Setup
from udpgame.games.game import AnyGame

TRIAL_SEED = "trial"


def needs_a_bots_seat(
    game: AnyGame, setup: Setup, people: Sequence[Player], bots: Sequence[Player], newcomer: Player
) -> bool:
    """Try it on new rules, with and without the last bot.

    A refusal does not say why it was raised. If it was for the person's name, or because a round has
    begun, removing a bot from the real game would spoil that game and help nobody.
    """
    trial = replace(setup, seed=TRIAL_SEED)
    return (
        bool(bots)
        and not _admits_all(game, trial, [*people, *bots, newcomer])
        and _admits_all(game, trial, [*people, *bots[:-1], newcomer])
    )


def _admits_all(game: AnyGame, setup: Setup, players: Iterable[Player]) -> bool:
    rules = game.rules(setup)
    try:
        for player in players:
            rules.admit(player)
    except Refusal:
        return False
    return True
