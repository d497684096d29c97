"""`udpgame bots`: players that are programs, either a game's own or the user's (docs/bots.md)."""

import argparse
import asyncio
import random
from contextlib import AbstractAsyncContextManager, suppress
from typing import Any

from udpgame.cli.bot_runner import BotRunner, Scores, ServerStopped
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
from udpgame.cli.user_bot import load_bot, split_reference
from udpgame.client.connection import make_request
from udpgame.client.events import ConnectError
from udpgame.client.lazy import LazyConnection, connect_lazily
from udpgame.games import Bot, whole
from udpgame.games.game import AnyGame

_COLUMNS = ("name", "lives", "best", "total")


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
    require_sockets(arguments.count, "--count")

    def connect(name: str) -> AbstractAsyncContextManager[LazyConnection]:
        identity = b"" if arguments.reconnect else None
        request = make_request(name, arguments.game, arguments.room, identity=identity)
        return connect_lazily(arguments.host, arguments.port, request, secret, arguments.reconnect)

    runner = BotRunner(connect, make_bot, arguments.reconnect)
    names = [arguments.name or f"bot-{number + 1}" for number in range(arguments.count)]
    try:
        with suppress(asyncio.CancelledError, KeyboardInterrupt, ServerStopped):
            asyncio.run(runner.play(names))
    except ConnectError as error:
        raise CommandError(str(error)) from None
    finally:
        _print_scores(runner.scores)
    return 0


def _print_scores(scores: dict[str, Scores]) -> None:
    if rows := [(name, each.lives, each.best, each.total) for name, each in scores.items()]:
        print()
        print_table(_COLUMNS, sorted(rows, key=lambda row: (-row[-1], row[0])), _COLUMNS[1:])


def _built_in_bot(game: AnyGame) -> Bot[Any]:
    return game.bot(random.Random())
