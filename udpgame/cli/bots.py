"""`udpgame bots`: players that are programs, either a game's own or the user's (docs/bots.md)."""

import argparse
import asyncio
import importlib
import random
import signal
import sys
import traceback
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from udpgame.cli.command import CommandError, Subparsers, add_command, checked, path, port
from udpgame.cli.load import allow_many_sockets
from udpgame.cli.table import print_table
from udpgame.client.connection import CLOSE_SECONDS, Connection, connect
from udpgame.client.events import ConnectError
from udpgame.games import Bot, Input, whole
from udpgame.games.game import AnyGame
from udpgame.protocol.messages import Goodbye
from udpgame.secret import read_secret

REJOIN_SECONDS = 1.0
_COLUMNS = ("name", "lives", "best", "total")

Dial = Callable[..., AbstractAsyncContextManager[Connection]]
MakeBot = Callable[[AnyGame], Bot[Any]]


def register(subparsers: Subparsers) -> None:
    example = "udpgame bots 127.0.0.1 8989 --count 3\n  udpgame bots 127.0.0.1 8989 --bot hunter:think"
    parser = add_command(subparsers, "bots", _run, "play with bots, until Ctrl-C", example)
    parser.add_argument("host", metavar="HOST")
    parser.add_argument("port", metavar="PORT", type=port)
    parser.add_argument("--game", metavar="G", default="", help="find or open a room of this game")
    parser.add_argument("--room", metavar="R", default="", help="join this room, or create it")
    parser.add_argument("--count", metavar="N", type=checked(whole(1, 1000)), default=1, help="default: 1")
    parser.add_argument(
        "--bot",
        metavar="MODULE:FUNCTION",
        type=checked(_split),
        help="yours, from the current folder or installed (default: the game's own)",
    )
    parser.add_argument("--name", metavar="N", help="one for them all (default: bot-1, bot-2, ...)")
    parser.add_argument("--secret-file", metavar="F", type=path, help="if the server has one")


def _run(arguments: argparse.Namespace) -> int:
    make_bot = _load(*arguments.bot) if arguments.bot else _games_own
    try:
        secret = read_secret(arguments.secret_file) if arguments.secret_file else b""
    except ValueError as error:
        raise CommandError(str(error)) from None
    where = {"game": arguments.game, "room": arguments.room, "secret": secret}
    squad = _Squad(partial(connect, arguments.host, arguments.port, **where), make_bot)
    names = [arguments.name or f"bot-{number + 1}" for number in range(arguments.count)]
    allow_many_sockets()
    try:
        with suppress(asyncio.CancelledError, KeyboardInterrupt):
            asyncio.run(squad.play(names))
    except ConnectError as error:
        raise CommandError(str(error)) from None
    finally:
        squad.print_scores()
    return 0


class _Squad:
    def __init__(self, dial: Dial, make_bot: MakeBot) -> None:
        self._dial = dial
        self._make_bot = make_bot
        self._scores: dict[str, list[float]] = {}

    async def play(self, names: list[str]) -> None:
        """Until one fails, the server stops or a signal comes. Then all leave, and so get their scores."""
        tasks = [asyncio.create_task(self._keep_playing(name)) for name in names]
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, tasks[0].cancel)
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            done.pop().result()
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    def print_scores(self) -> None:
        if rows := [(name, len(each), max(each), sum(each)) for name, each in self._scores.items()]:
            print()
            print_table(_COLUMNS, sorted(rows, key=lambda row: (-row[-1], row[0])), _COLUMNS[1:])

    async def _keep_playing(self, name: str) -> None:
        goodbye = await self._live(name)
        while goodbye.reason != "shutdown":
            await asyncio.sleep(REJOIN_SECONDS)
            try:
                goodbye = await self._live(name)
            except ConnectError as error:
                if error.code not in ("refused", "limit"):  # Somebody took the seat; one will come free.
                    raise

    async def _live(self, name: str) -> Goodbye:
        shown = name.partition("#")[0]
        async with self._dial(name=name) as connection:
            print(f"{shown}: joined {connection.welcome.room} ({connection.welcome.game})", flush=True)
            try:
                await _obey(self._make_bot(connection.game), connection)
            finally:
                goodbye = await connection.leave(CLOSE_SECONDS)
                self._scores.setdefault(shown, []).append(goodbye.score)
                how = "lost the link" if goodbye.link_lost else goodbye.reason
                detail = goodbye.detail and f" ({goodbye.detail})"
                print(f"{shown}: {how}, score {goodbye.score:g}{detail}", flush=True)
        return goodbye


async def _obey(bot: Bot[Any], connection: Connection) -> None:
    lockstep = connection.game.input is Input.LOCKSTEP
    async for moment in connection:
        if lockstep and moment.pending:
            continue  # An answer to this view would be queued, and run in a world that has moved on.
        try:
            words: object = bot(moment)
        except Exception as error:
            raise _blame(f"the bot failed at tick {moment.tick}", error) from None
        if not isinstance(words, str | None):
            raise CommandError(f"the bot returned {words!r:.40}; return an action as text, or None")
        try:
            if words:
                connection.send(words)
        except ValueError as error:
            raise CommandError(f"the bot returned a wrong action at tick {moment.tick}: {error}") from None


def _games_own(game: AnyGame) -> Bot[Any]:
    return game.bot(random.Random())


def _split(text: str) -> tuple[str, str]:
    module, _, function = text.strip().rpartition(":")
    if not (module and function):
        raise ValueError(f"expected MODULE:FUNCTION, such as hunter:think for hunter.py, not {text!r}")
    return module, function


def _load(module: str, function: str) -> MakeBot:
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
        raise _blame(f"{module} does not load", error) from None
    bot = getattr(imported, function, None)
    if not callable(bot):
        # The file's name gives away a bot that was called random.py, and lost to the standard library.
        raise CommandError(f"{getattr(imported, '__file__', module)} has no function {function}")

    def make(game: AnyGame) -> Any:
        try:
            return bot() if isinstance(bot, type) else bot
        except Exception as error:
            raise _blame(f"{function}() failed", error) from None

    return make


def _blame(what: str, error: Exception) -> CommandError:
    """Print the user's part of the traceback, which is what they need, and none of ours."""
    report = traceback.TracebackException.from_exception(error)
    ours = (__file__, importlib.__file__, "<frozen importlib")
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(ours)]
    print(*report.format(), sep="", end="", file=sys.stderr)
    return CommandError(f"{what}; see above")
