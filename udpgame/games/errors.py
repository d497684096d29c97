"""Exceptions that come from a game's own code, and how to show them to its author."""

import traceback
from itertools import dropwhile
from pathlib import Path

_ENGINE = Path(__file__).parents[1]
_STANDARD_LIBRARY = Path(traceback.__file__).parent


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
    """Python's usual traceback, from the first call into a game's code. It is whole if there is none."""
    if error.__cause__ and not _from_first_game_frame(traceback.extract_tb(error.__traceback__)):
        error = error.__cause__  # The engine has only reworded the exception.
    report = traceback.TracebackException.from_exception(error)
    frames = _from_first_game_frame(report.stack)
    if frames or isinstance(error, SyntaxError):  # That one names its own file and line.
        report.stack[:] = frames
    return "".join(report.format())


def _from_first_game_frame(stack: traceback.StackSummary) -> list[traceback.FrameSummary]:
    return list(dropwhile(lambda frame: not _is_game_code(Path(frame.filename)), stack))


def _is_game_code(file: Path) -> bool:
    if file.is_relative_to(_ENGINE):
        return file.parent.parent == _ENGINE / "games"  # A built-in game.
    in_python = file.is_relative_to(_STANDARD_LIBRARY) and "site-packages" not in file.parts
    return not (in_python or file.name.startswith("<frozen "))
