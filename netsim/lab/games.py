"""Looks up the games and options that a user named."""

from collections.abc import Sequence

from netsim.errors import UsageError
from udpgame.games.errors import game_traceback
from udpgame.games.registry import DEFAULT_GAME, find_game, game_names, parse_options


def choose_game(name: str | None, assignments: Sequence[str] = ()) -> tuple[str, dict[str, object]]:
    """The game's name and options. Each assignment is GAME.OPTION=VALUE, as --set takes it."""
    try:
        game, by_game = find_game(name or DEFAULT_GAME), parse_options(assignments)
    except ValueError as error:
        raise UsageError(f"{error}\n{game_traceback(error)}".rstrip()) from None
    options = by_game.pop(game.name, {})
    if other := next(iter(by_game), None):
        raise UsageError(f"--set is for {other}, but the game is {game.name}; add --game {other}")
    return game.name, options


def choose_games(name: str | None) -> list[str]:
    """The one game named, or else every installed game."""
    return [choose_game(each)[0] for each in ([name] if name else game_names())]
