"""`udpgame bots`: players that are programs, either a game's own or the user's (docs/bots.md)."""

import argparse
import asyncio
import random
import signal
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, suppress
from functools import partial
from typing import Any

from udpgame.cli.command import (
    CommandError,
    Subparsers,
    add_command,
    add_server_arguments,
    checked,
    secret_in,
)
from udpgame.cli.open_files import require_sockets
from udpgame.cli.table import print_table
from udpgame.cli.user_bot import MakeBot, load_bot, report_bot_error, split_reference
from udpgame.client.connection import CLOSE_SECONDS, Connection, connect
from udpgame.client.events import ConnectError, Reconnected
from udpgame.games import Bot, Input, Moment, whole
from udpgame.games.game import AnyGame
from udpgame.protocol.messages import Goodbye

REJOIN_SECONDS = 1.0
_COLUMNS = ("name", "lives", "best", "total")

Connector = Callable[..., AbstractAsyncContextManager[Connection]]


def register(subparsers: Subparsers) -> None:
    example = "udpgame bots 127.0.0.1 8989 --count 3\n  udpgame bots 127.0.0.1 8989 --bot hunter:think"
    parser = add_command(subparsers, "bots", _run, "play with bots, until Ctrl-C", example)
    add_server_arguments(parser)
    parser.add_argument("--game", metavar="G", default="", help="find or open a room of this game")
    parser.add_argument("--room", metavar="R", default="", help="join this room, or create it")
    parser.add_argument("--count", metavar="N", type=checked(whole(1, 1000)), default=1, help="default: 1")
    parser.add_argument(
        "--bot",
        metavar="MODULE:FUNCTION",
        type=checked(split_reference),
        help="yours, from the current folder or installed (default: the game's own)",
    )
    parser.add_argument("--name", metavar="N", help="one for them all (default: bot-1, bot-2, ...)")
    parser.add_argument("--reconnect", action="store_true", help="rejoin after an outage or a restart")


def _run(arguments: argparse.Namespace) -> int:
    make_bot = load_bot(*arguments.bot) if arguments.bot else _built_in_bot
    secret = secret_in(arguments.secret_file)
    where = {"game": arguments.game, "room": arguments.room, "secret": secret}
    runner = _BotRunner(
        partial(connect, arguments.host, arguments.port, **where), make_bot, arguments.reconnect
    )
    names = [arguments.name or f"bot-{number + 1}" for number in range(arguments.count)]
    require_sockets(arguments.count, "--count")
    try:
        with suppress(asyncio.CancelledError, KeyboardInterrupt, _ServerStopped):
            asyncio.run(runner.play(names))
    except ConnectError as error:
        raise CommandError(str(error)) from None
    finally:
        runner.print_scores()
    return 0


class _ServerStopped(Exception):
    """One bot has heard that the server is shutting down, so the others must not try to rejoin."""


class _BotRunner:
    def __init__(self, connector: Connector, make_bot: MakeBot, reconnect: bool) -> None:
        self._reconnect = reconnect
        self._connector = connector
        self._make_bot = make_bot
        self._scores: dict[str, list[float]] = {}

    async def play(self, names: list[str]) -> None:
        """Play until a bot fails, the server stops or a signal comes. Then all leave with their scores."""
        task = asyncio.current_task()
        assert task
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
        try:
            async with asyncio.TaskGroup() as group:
                for name in names:
                    group.create_task(self._keep_playing(name))
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None

    def print_scores(self) -> None:
        if rows := [(name, len(each), max(each), sum(each)) for name, each in self._scores.items()]:
            print()
            print_table(_COLUMNS, sorted(rows, key=lambda row: (-row[-1], row[0])), _COLUMNS[1:])

    async def _keep_playing(self, name: str) -> None:
        goodbye = await self._play_once(name)
        while goodbye.reason != "shutdown":
            await asyncio.sleep(REJOIN_SECONDS)
            try:
                goodbye = await self._play_once(name)
            except ConnectError as error:
                full = error.code in ("refused", "limit")
                if not (full or (self._reconnect and error.code == "silence")):
                    raise
        raise _ServerStopped

    async def _play_once(self, name: str) -> Goodbye:
        shown = name.partition("#")[0]
        async with self._connector(name=name, reconnect=self._reconnect) as connection:
            try:
                while True:
                    print(
                        f"{shown}: joined {connection.welcome.room} ({connection.welcome.game})", flush=True
                    )
                    if not (reconnected := await _run_bot(self._make_bot(connection.game), connection)):
                        break
                    self._record(shown, reconnected.previous)
            finally:
                self._record(shown, goodbye := await connection.leave(CLOSE_SECONDS))
        return goodbye

    def _record(self, name: str, goodbye: Goodbye) -> None:
        self._scores.setdefault(name, []).append(goodbye.score)
        how = "lost the link" if goodbye.link_lost else goodbye.reason
        detail = goodbye.detail and f" ({goodbye.detail})"
        print(f"{name}: {how}, score {goodbye.score:g}{detail}", flush=True)


async def _run_bot(bot: Bot[Any], connection: Connection) -> Reconnected | None:
    """Play one life. A bot may remember what it has seen, so each life needs a new one."""
    lockstep = connection.game.input is Input.LOCKSTEP
    async for event in connection.events():
        if isinstance(event, Reconnected):
            return event
        moment = connection.moment
        if not (isinstance(event, Moment) and moment and moment.tick == event.tick):
            continue
        if lockstep and moment.pending:
            continue  # An answer to this view would be queued, and run when the view is out of date.
        try:
            action: object = bot(moment)
        except Exception as error:
            raise report_bot_error(f"the bot failed at tick {moment.tick}", error) from None
        if not isinstance(action, str | None):
            raise CommandError(f"the bot returned {action!r:.40}; return an action as text, or None")
        try:
            if action:
                connection.send(action)
        except ValueError as error:
            raise CommandError(f"the bot returned a wrong action at tick {moment.tick}: {error}") from None
    return None


def _built_in_bot(game: AnyGame) -> Bot[Any]:
    return game.bot(random.Random())
