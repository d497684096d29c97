"""`udpgame rooms`: the lobby's list, fetched as any client would."""

import argparse
import asyncio
import json

import udpgame
from udpgame.cli.command import (
    CommandError,
    Subparsers,
    add_command,
    add_server_arguments,
    secret_in,
)
from udpgame.cli.table import print_table
from udpgame.protocol.messages import Row

_COUNTS = ("players", "bots", "spectators")
_COLUMNS = ("name", "game", *_COUNTS)


def register(subparsers: Subparsers) -> None:
    parser = add_command(subparsers, "rooms", _run, "list a server's rooms", "udpgame rooms 127.0.0.1 8989")
    add_server_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print an array of objects")


def _run(arguments: argparse.Namespace) -> int:
    try:
        rooms = asyncio.run(_fetch(arguments.host, arguments.port, secret_in(arguments.secret_file)))
    except (ValueError, udpgame.ConnectError) as error:
        raise CommandError(str(error)) from None
    if arguments.json:
        print(json.dumps(rooms))
    else:
        print_table(_COLUMNS, ([room.get(key, "") for key in _COLUMNS] for room in rooms), _COUNTS)
    return 0


async def _fetch(host: str, port: int, secret: bytes) -> tuple[Row, ...]:
    async with udpgame.connect(host, port, role="browse", secret=secret) as connection:
        return await connection.fetch("rooms")
