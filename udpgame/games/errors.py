"""Exceptions that come from a game's own code, and how to show them to its author."""

import traceback
from itertools import dropwhile
from pathlib import Path

_ENGINE = Path(__file__).parents[1]


class GameError(Exception):
    """The game, and not the engine, is at fault. `__cause__` is what it raised or got wrong."""


class GameLoadError(GameError, ValueError):
    """An installed game raised an exception as it was imported."""


def game_traceback(error: BaseException | None) -> str:
    """The traceback of the game's exception that led to `error`, or "" if no GameError did."""
    while error and not isinstance(error, GameError):
        error = error.__cause__ or error.__context__
    return format_traceback(error.__cause__ or error) if error else ""


def format_traceback(error: BaseException) -> str:
    """Python's usual traceback, without the engine's calls that lead up to the game's code."""
    if type(error) is ValueError and _is_only_engine(error) and error.__cause__:
        error = error.__cause__  # `Game.decode_untrusted` has reported a KeyError, say, as a ValueError.
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = list(dropwhile(_is_engine, report.stack))
    return "".join(report.format())


def _is_only_engine(error: BaseException) -> bool:
    return all(map(_is_engine, traceback.extract_tb(error.__traceback__)))


def _is_engine(frame: traceback.FrameSummary) -> bool:
    file = Path(frame.filename)
    if file.parent.parent == _ENGINE / "games":  # A built-in game.
        return False
    return file.is_relative_to(_ENGINE) or any("importlib" in part for part in file.parts[-3:])
