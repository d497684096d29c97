"""The bots that `--bot` names: finding them, loading them, and showing where they failed."""

import importlib
import importlib.machinery
import importlib.util
import os
import random
import sys
import traceback
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from udpgame.games import Bot
from udpgame.games.game import AnyGame
from udpgame.protocol.text import MAX_NAME, printable

DEFAULT_FUNCTION = "think"
_OUR_FILES = (str(Path(__file__).parent) + os.sep, importlib.__file__, "<frozen importlib")

MakeBot = Callable[[AnyGame, random.Random], Bot[Any]]
"""Only the game's own bot uses the generator."""


class BotError(Exception):
    """The message is one line. If the bot raised an exception, that is the `__cause__`."""


class Reference(NamedTuple):
    module: str
    """A module's name, or a path that ends in .py."""
    function: str = ""

    def __str__(self) -> str:
        return f"{self.module}:{self.function}" if self.function else self.module

    @property
    def file(self) -> Path | None:
        is_file = self.module.lower().endswith(".py")
        return Path(os.path.expanduser(self.module)).absolute() if is_file else None


BUILT_IN = Reference("builtin")


def parse_references(text: str) -> list[Reference]:
    """The bot of FILE.py[:FUNCTION], MODULE:FUNCTION or `builtin`, or those of FOLDER[:FUNCTION]."""
    source, colon, function = text.strip().rpartition(":")
    if not colon:
        source, function = function, ""
    folder = Path(os.path.expanduser(source))
    if not colon and source.lower() == BUILT_IN.module:
        return [BUILT_IN]
    if source and folder.is_dir() and not (function and _is_importable_folder(source)):
        files = sorted(file.name for file in folder.glob("[!._]*.[pP][yY]"))
        if not files:
            raise ValueError(f"the folder {source} has no .py file")
        return [Reference(os.path.join(source, file), function) for file in files]
    if not (source and (function or Reference(source).file)):
        raise ValueError(f"expected MODULE:FUNCTION, such as hunter.py:think, or a folder, not {text!r}")
    return [Reference(source, function)]


def _is_importable_folder(name: str) -> bool:
    """`hunter:think` means the package hunter, or hunter.py, even if there is a folder of that name."""
    return name.isidentifier() and (Path(name, "__init__.py").exists() or Path(f"{name}.py").exists())


def check_exists(reference: Reference) -> None:
    """Catch a mistyped name, without running any of the bot's code."""
    if file := reference.file:
        if not file.is_file():
            raise BotError(f"there is no file {file}")
    elif reference != BUILT_IN:
        top = reference.module.partition(".")[0]
        is_here = Path(f"{top}.py").exists() or Path(top).is_dir()
        if not (top and (is_here or top in sys.modules or importlib.util.find_spec(top))):
            raise BotError(f"no module {reference.module} is in {Path.cwd()}, or installed")


def player_names(references: Sequence[Reference]) -> list[str]:
    """A short name for each: its file's, or else its function's or its folder's, if those differ more."""
    choices = (
        [each.file.stem if each.file else each.module for each in references],
        [each.function or DEFAULT_FUNCTION for each in references],
        [each.file.parent.name if each.file else each.module for each in references],
    )
    names = max(choices, key=lambda names: len(set(names)))
    return [printable(name)[: MAX_NAME - len(" (1000)")] for name in names]


def numbered(names: Iterable[str]) -> list[str]:
    """The second "ada" becomes "ada (2)"."""
    seen: Counter[str] = Counter()
    unique = []
    for name in names:
        seen[name] += 1
        unique.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return unique


class BotLoader:
    """Each bot gets modules of its own, even if two students both have a bot.py that imports paths.py."""

    def __init__(self) -> None:
        self._last_bots_modules: list[str] = []
        self._folder = Path.cwd()

    def load(self, reference: Reference) -> MakeBot:
        """A function serves every life. A class makes an object for each life, which can keep state."""
        if reference == BUILT_IN:
            return lambda game, generator: game.bot(generator)
        module, name = self.import_module(reference), reference.function or DEFAULT_FUNCTION
        if not callable(bot := getattr(module, name, None)):
            # Show the path: `random:think`, say, finds the standard library's module.
            raise BotError(f"{getattr(module, '__file__', reference.module)} has no function {name}")

        def make(game: AnyGame, generator: random.Random) -> Any:
            try:
                return bot() if isinstance(bot, type) else bot
            except Exception as error:
                raise BotError(f"{name}() failed") from error

        return make

    def import_module(self, reference: Reference) -> ModuleType:
        os.chdir(self._folder)  # The last bot may have moved to its own folder.
        check_exists(reference)
        for name in self._last_bots_modules:
            sys.modules.pop(name, None)
        file, known = reference.file, set(sys.modules)
        folder = file.parent if file else Path.cwd()
        sys.path.insert(0, str(folder))
        try:
            return _run_file(file) if file else importlib.import_module(reference.module)
        except Exception as error:
            raise BotError(f"{file.stem if file else reference.module} does not load") from error
        finally:
            new = set(sys.modules) - known
            local = {name for name in new if (folder / f"{name}.py").exists() or (folder / name).is_dir()}
            self._last_bots_modules = [name for name in new if name.partition(".")[0] in local]


def _run_file(file: Path) -> ModuleType:
    # A bot called random.py must not replace the standard library's module.
    name = file.stem if file.stem not in sys.modules else f"{file.stem}_{len(sys.modules)}"
    loader = importlib.machinery.SourceFileLoader(name, str(file))
    spec = importlib.util.spec_from_file_location(name, file, loader=loader)
    assert spec
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    loader.exec_module(module)
    return module


def users_frames(frames: Iterable[traceback.FrameSummary]) -> list[traceback.FrameSummary]:
    """The user needs their own part of a traceback, and none of ours."""
    return [frame for frame in frames if not frame.filename.startswith(_OUR_FILES)]


def users_traceback(error: BaseException) -> str:
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = users_frames(report.stack)
    return "".join(report.format())
