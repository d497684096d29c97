"""Checks of the game's bot."""

import random
from collections.abc import Iterator

from udpgame.check.checked_simulation import SPECTATOR
from udpgame.check.errors import ContractError, noting, require
from udpgame.check.recording import contents, play, recorded_moments
from udpgame.games import Action
from udpgame.games.game import AnyGame


def plays_fairly(game: AnyGame) -> None:
    list(_choices(game))
    list(play(game, 20, bots=True))


def acts(game: AnyGame) -> None:
    acted = any(_choices(game)) or any(checked.bot_commands() for checked in play(game, 20, bots=True))
    require(acted, "the bot never returned an action")


def _choices(game: AnyGame) -> Iterator[Action | None]:
    """A bot that plays over a network misses views, and may see one from which its player has gone."""
    for player, moments in recorded_moments(game, every=23).items():
        if player == SPECTATOR:
            continue
        bot = game.bot(random.Random(6))
        require(callable(bot), "Game.bot is given a random generator, and must return a function")
        for moment in moments:
            last = ", which is its last" if moment is moments[-1] else ""
            with noting(f"as the bot of player {player} saw tick {moment.tick}{last}"):
                before, action = contents(game, moment.view), parse(game, bot(moment), "the bot")
                require(contents(game, moment.view) == before, "the bot changed the view, which is shared")
            yield action


def parse(game: AnyGame, words: object, source: str) -> Action | None:
    if not words:
        return None
    if not isinstance(words, str):
        raise ContractError(f'{source} must give an action in words, such as "fire", not {words!r:.40}')
    try:
        return game.action_set.parse(words)
    except ValueError as error:
        raise ContractError(f"{source}: {error}") from error
