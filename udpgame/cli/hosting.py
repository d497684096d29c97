"""The server that a client runs itself: a private one, or with `--serve` one for friends."""

import argparse
import errno
import io
import logging
import shlex
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from udpgame.app.invitation import OR
from udpgame.cli.address import USUAL_PORT
from udpgame.cli.client_flags import PROGRAM
from udpgame.cli.command import CommandError, print_error, secret_in
from udpgame.cli.own_address import own_address
from udpgame.cli.private_server import private_server
from udpgame.cli.web_flags import web_flags, web_link
from udpgame.daemon.config import StartError
from udpgame.displays.web.site import room_query
from udpgame.games.keys import key_problems
from udpgame.games.registry import DEFAULT_GAME, find_game
from udpgame.protocol.handshake import MAIN_ROOM
from udpgame.secret import short_secret_warning

LOOPBACK = "127.0.0.1"
THIS_MACHINE = (LOOPBACK, "::1", "localhost")
SOLO_FLAGS = ["--set=crash.wait=0"]
"""Nobody else can come, so there is nobody to wait for."""
EVERYWHERE = (None, "", "0.0.0.0", "::")


class ServerAddress(NamedTuple):
    host: str
    port: int
    solo: bool = False
    """Nobody else can reach it, so games are played against bots."""
    invitation: str = ""
    """What friends must type."""


@contextmanager
def find_server(arguments: argparse.Namespace) -> Iterator[ServerAddress]:
    """Where to connect. A server that had to be started for it ends with the block."""
    with _deferred_warnings():
        if arguments.host is not None and not arguments.serve:
            yield ServerAddress(arguments.host, arguments.port)
        else:
            with _own_server(arguments) as address:
                yield address


@contextmanager
def _deferred_warnings() -> Iterator[None]:
    """Print what the client logs only at the end, because a display would draw over it."""
    logger, handler = logging.getLogger("udpgame.client"), logging.StreamHandler(text := io.StringIO())
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        print_error(text.getvalue())


@contextmanager
def _own_server(arguments: argparse.Namespace) -> Iterator[ServerAddress]:
    game, serve = find_game(arguments.game or DEFAULT_GAME), arguments.serve
    for problem in key_problems(game.frontend().keys):
        print_error(f"Warning: in {game.name}, {problem}")
    bound = None if arguments.host in EVERYWHERE else arguments.host
    flags = [f"--delivery={arguments.delivery}", *([f"--bind={bound}"] if bound else [])]
    flags += web_flags(arguments) if serve else SOLO_FLAGS
    flags += [f"--default-room={arguments.room}"] if serve and not arguments.lobby else []
    wanted_port = (arguments.port or USUAL_PORT) if serve else 0
    server = private_server(
        port=wanted_port,
        reachable=serve,
        game=game.name,
        bots=0 if serve else game.solo_fillers,
        secret_file=arguments.secret_file,
        flags=flags,
    )
    try:
        with server as port:
            if serve and sys.stderr and (warning := short_secret_warning(secret_in(arguments.secret_file))):
                print(f"Warning: {warning}", file=sys.stderr)
            invitation = _invitation(arguments, bound or own_address(), port) if serve else ""
            yield ServerAddress(bound or LOOPBACK, port, not serve, invitation)
    except StartError as error:
        if wanted_port and _is_in_use(bound or "0.0.0.0", wanted_port):
            command = shlex.join([PROGRAM, "--serve", *([bound] if bound else []), "PORT"])
            raise CommandError(
                f"UDP port {wanted_port} is already in use; choose another port: {command}"
            ) from None
        raise CommandError(str(error)) from None


def _is_in_use(host: str, port: int) -> bool:
    try:
        family, kind, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM)[0]
        with socket.socket(family, kind) as probe:
            probe.bind(address)
    except (OSError, UnicodeError) as error:
        return isinstance(error, OSError) and error.errno == errno.EADDRINUSE
    return False


def address_of(arguments: argparse.Namespace, server: ServerAddress, room: str) -> str:
    """What somebody at another machine must open or type to join that room."""
    if server.solo:
        return ""
    bound_to_one_address = arguments.serve and arguments.host not in EVERYWHERE
    host = own_address() if server.host in THIS_MACHINE and not bound_to_one_address else server.host
    if arguments.web:
        return web_link(arguments, host, arguments.web) + room_query(room, arguments.game)
    default = arguments.room if arguments.serve and arguments.room and not arguments.lobby else MAIN_ROOM
    return _command(arguments, host, server.port, [] if room == default else ["--room", room])


def _command(arguments: argparse.Namespace, host: str, port: int, flags: list[str]) -> str:
    secret = ["--secret-file", arguments.secret_file.name] if arguments.secret_file else []
    return shlex.join([PROGRAM, host, str(port), *flags, *secret])


def _invitation(arguments: argparse.Namespace, host: str, port: int) -> str:
    room = ["--room", arguments.room] if arguments.room else []
    command = _command(arguments, host, port, [*room, "--lobby"] if arguments.lobby else room)
    if not arguments.web:
        return command
    query = "" if arguments.lobby else room_query(arguments.room or MAIN_ROOM, arguments.game)
    return f"{web_link(arguments, host, arguments.web)}{query}{OR}{command}"
