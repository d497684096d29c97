"""A bot that the user wrote: loading it, and showing where it failed."""

import importlib
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from udpgame.cli.command import CommandError, path
from udpgame.games import Bot
from udpgame.games.game import AnyGame

MakeBot = Callable[[AnyGame], Bot[Any]]


def split_reference(text: str) -> tuple[str, str]:
    module, _, function = text.strip().rpartition(":")
    if not (module and function):
        raise ValueError(f"expected MODULE:FUNCTION, such as hunter:think for hunter.py, not {text!r}")
    return module, function


def load_bot(module: str, function: str) -> MakeBot:
    """A function serves every bot. A class makes an object for each life, which can keep state."""
    folder = Path.cwd()
    if module.endswith(".py"):
        folder, module = path(module).parent, Path(module).stem
    sys.path.insert(0, str(folder))
    try:
        imported = importlib.import_module(module)
    except Exception as error:
        absent = isinstance(error, ModuleNotFoundError) and f"{module}.".startswith(f"{error.name}.")
        if absent or module.startswith("."):
            raise CommandError(f"no module {module} is in {folder}, or installed") from None
        raise report_bot_error(f"{module} does not load", error) from None
    bot = getattr(imported, function, None)
    if not callable(bot):
        # Show the path: a bot called random.py, say, is hidden by the standard library's module.
        raise CommandError(f"{getattr(imported, '__file__', module)} has no function {function}")

    def make(game: AnyGame) -> Any:
        try:
            return bot() if isinstance(bot, type) else bot
        except Exception as error:
            raise report_bot_error(f"{function}() failed", error) from None

    return make


def report_bot_error(what: str, error: Exception) -> CommandError:
    """Print the user's part of the traceback, which is what they need, and none of ours."""
    report = traceback.TracebackException.from_exception(error)
    ours = (str(Path(__file__).parent), importlib.__file__, "<frozen importlib")
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(ours)]
    print(*report.format(), sep="", end="", file=sys.stderr)
    return CommandError(f"{what}; see above")
