"""The server that a client runs itself: a private one, or with `--serve` one for friends."""

import argparse
import fcntl
import shlex
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from client_urwid.arguments import PROGRAM
from udpgame.cli.command import CommandError
from udpgame.cli.private_server import private_server
from udpgame.daemon.config import StartError
from udpgame.games.registry import DEFAULT_GAME, find_game

USUAL_PORT = 8989
LOOPBACK = "127.0.0.1"
SOLO_FLAGS = ["--set=crash.wait=0"]
"""Nobody else can come, so there is nobody to wait for."""
EVERYWHERE = (None, "", "0.0.0.0", "::")
SIOCGIFADDR = 0x8915 if sys.platform == "linux" else 0xC0206921
ADDRESS_IN_IFREQ = slice(20, 24)


class Venue(NamedTuple):
    host: str
    port: int
    solo: bool = False
    """Nobody else can reach it, so games are played against bots."""
    invitation: str = ""
    """What friends must type."""


@contextmanager
def find_venue(arguments: argparse.Namespace) -> Iterator[Venue]:
    """Where to connect. A server that had to be started for it ends with the block."""
    if arguments.host is not None and not arguments.serve:
        yield Venue(arguments.host, arguments.port)
        return
    game, serve = find_game(arguments.game or DEFAULT_GAME), arguments.serve
    bound = None if arguments.host in EVERYWHERE else arguments.host
    flags = [f"--delivery={arguments.delivery}", *([f"--bind={bound}"] if bound else [])]
    flags += [] if serve else SOLO_FLAGS
    server = private_server(
        port=(arguments.port or USUAL_PORT) if serve else 0,
        reachable=serve,
        game=game.name,
        bots=0 if serve else game.solo_fillers,
        secret_file=arguments.secret_file,
        flags=flags,
    )
    try:
        with server as port:
            invitation = _invitation(arguments, bound or _own_address(), port) if serve else ""
            yield Venue(bound or LOOPBACK, port, not serve, invitation)
    except StartError as error:
        elsewhere = shlex.join([PROGRAM, "--serve", *([bound] if bound else []), "PORT"])
        raise CommandError(str(error).replace("another port", f"another port: {elsewhere}")) from None


def _invitation(arguments: argparse.Namespace, host: str, port: int) -> str:
    room = ["--room", arguments.room] if arguments.room else []
    lobby = ["--lobby"] if arguments.lobby else []
    secret = ["--secret-file", arguments.secret_file.name] if arguments.secret_file else []
    return shlex.join([PROGRAM, host, str(port), *room, *lobby, *secret])


def _own_address() -> str:
    """That of the first network interface which has one. A host's name seldom resolves for a friend."""
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        for _, interface in socket.if_nameindex():
            with suppress(OSError):
                answer = fcntl.ioctl(probe, SIOCGIFADDR, interface.encode().ljust(64, b"\0"))
                if not (address := socket.inet_ntoa(answer[ADDRESS_IN_IFREQ])).startswith("127."):
                    return address
    return socket.gethostname()
