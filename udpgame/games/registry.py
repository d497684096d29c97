"""Finding games, built-in or not, through the `udpgame.games` entry-point group."""

from collections.abc import Iterable
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from udpgame.games.errors import GameLoadError
from udpgame.games.game import LONGEST_PERIOD, SHORTEST_PERIOD, AnyGame, Game
from udpgame.games.options import Option, real

DEFAULT_GAME = "grid"
parse_period = real(SHORTEST_PERIOD, LONGEST_PERIOD)


@cache
def _entry_points() -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group="udpgame.games")}


def game_names() -> list[str]:
    """Every installed game, the default one first."""
    return sorted(_entry_points(), key=lambda name: (name != DEFAULT_GAME, name))


def find_game(name: str) -> AnyGame:
    """The game of that name, in any letter case. ValueError lists the games that exist."""
    entry = _entry_points().get(name.strip().lower())
    if entry is None:
        raise ValueError(f"no game is called {name[:40]!r}; the games are: {', '.join(game_names())}")
    try:
        game = entry.load()
    except Exception as error:  # Somebody else's package can fail in any way.
        why = error if isinstance(error, ValueError | SyntaxError) else repr(error)
        raise GameLoadError(f"the game {entry.name} is installed but does not load: {why}") from error
    if not isinstance(game, Game) or game.name != entry.name:
        raise ValueError(f"{entry.value} is registered as a game, but is not a Game named {entry.name!r}")
    return game


def options_of(game: AnyGame) -> dict[str, Option[Any]]:
    period = Option("period", game.period, parse_period, "seconds from one tick to the next")
    return {option.name: option for option in (*game.options, period)}


def parse_options(assignments: Iterable[str]) -> dict[str, dict[str, object]]:
    """Read `GAME.OPTION=VALUE` texts into values by game and option. A repeat overrides."""
    values: dict[str, dict[str, object]] = {}
    for assignment in assignments:
        target, equals, text = assignment.partition("=")
        game_name, dot, name = target.strip().lower().partition(".")
        if not (equals and dot):
            raise ValueError(f"{assignment!r} is not of the form GAME.OPTION=VALUE")
        game = find_game(game_name)
        options = options_of(game)
        if name not in options:
            known = "; ".join(f"{game.name}.{option.name} ({option.help})" for option in options.values())
            raise ValueError(f"{game.name} has no option {name!r}; it has: {known}")
        try:
            values.setdefault(game.name, {})[name] = options[name].parse(text.strip())
        except ValueError as error:
            raise ValueError(f"{game.name}.{name}: {error}") from error
    return values
