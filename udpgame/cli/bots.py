"""`udpgame bots`: players that are programs, either a game's own or the user's (docs/bots.md)."""

import argparse
import asyncio
from collections import Counter
from contextlib import AbstractAsyncContextManager, suppress

from udpgame.cli.bot_runner import BotRunner, Entrant, Scores, ServerStopped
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
from udpgame.cli.user_bot import add_bot_argument, references_in, report_bot_error
from udpgame.client.connect import make_request
from udpgame.client.events import ConnectError
from udpgame.client.lazy import LazyConnection, connect_lazily
from udpgame.games import whole
from udpgame.user_bots import BUILT_IN, BotError, BotLoader, player_names

MAX_BOTS = 1000
_COLUMNS = ("name", "lives", "best", "total")


def register(subparsers: Subparsers) -> None:
    example = "udpgame bots 127.0.0.1 8989 --count 3\n  udpgame bots 127.0.0.1 8989 --bot hunter:think"
    parser = add_command(subparsers, "bots", _run, "play with bots, until Ctrl-C", example)
    add_server_arguments(parser)
    parser.add_argument("--game", metavar="G", default="", help="find or open a room of this game")
    parser.add_argument("--room", metavar="R", default="", help="join this room, or create it")
    count = checked(whole(1, MAX_BOTS))
    parser.add_argument("--count", metavar="N", type=count, default=1, help="copies of each bot (default: 1)")
    add_bot_argument(parser, required=False, several_per_flag=False)
    parser.add_argument("--name", metavar="N", help="one for them all (default: bot-1, bot-2, ...)")
    parser.add_argument("--reconnect", action="store_true", help="rejoin after an outage or a restart")


def _run(arguments: argparse.Namespace) -> int:
    entrants = _entrants(arguments)
    secret = secret_in(arguments.secret_file)
    require_sockets(len(entrants), "--count")

    def connect(name: str) -> AbstractAsyncContextManager[LazyConnection]:
        identity = b"" if arguments.reconnect else None
        request = make_request(name, arguments.game, arguments.room, identity=identity)
        return connect_lazily(arguments.host, arguments.port, request, secret, arguments.reconnect)

    runner = BotRunner(connect, arguments.reconnect)
    try:
        with suppress(asyncio.CancelledError, KeyboardInterrupt, ServerStopped):
            asyncio.run(runner.play(entrants))
    except ConnectError as error:
        raise CommandError(str(error)) from None
    finally:
        _print_scores(runner.scores)
    return 0


def _entrants(arguments: argparse.Namespace) -> list[Entrant]:
    references = references_in(arguments) or [BUILT_IN]
    if len(references) * arguments.count > MAX_BOTS:
        arguments.parser.error(
            f"--count {arguments.count} of {len(references)} bots is over {MAX_BOTS} in all"
        )
    several = len(references) > 1
    loader, entrants, copies = BotLoader(), [], Counter[str]()
    for reference, stem in zip(references, player_names(references) if several else ["bot"], strict=True):
        try:
            make_bot = loader.load(reference)
        except BotError as error:
            raise report_bot_error(str(error), error.__cause__) from None
        for _ in range(arguments.count):
            copies[stem] += 1
            name = arguments.name or f"{stem}-{copies[stem]}"
            entrants.append(Entrant(name, make_bot, str(reference) if several else "the bot"))
    return entrants


def _print_scores(scores: dict[str, Scores]) -> None:
    if rows := [(name, each.lives, each.best, each.total) for name, each in scores.items()]:
        print()
        print_table(_COLUMNS, sorted(rows, key=lambda row: (-row[-1], row[0])), _COLUMNS[1:])
