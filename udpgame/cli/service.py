"""The process of the door or of a gateway, as udpgame/daemon/children.py starts it."""

import argparse
import asyncio
import signal
import socket
import sys
from collections.abc import Callable, Coroutine, Sequence
from contextlib import suppress

from udpgame.cli.command import Parser, port
from udpgame.server.settings import Limits

Serve = Callable[[Sequence[socket.socket], int, Limits], Coroutine[None, None, None]]
"""Given the listening sockets, the server's UDP port and the limits, it serves until it is cancelled."""

_LIMITS = ("connections", "connections_per_address", "rooms_per_address")


def service_parser(module: str) -> Parser:
    parser = Parser(prog=f"python -m {module}", description="gameserver379 runs this.")
    parser.add_argument("--server-port", type=port, required=True)
    parser.add_argument("--listen-fd", type=int, action="append", required=True)
    for name in _LIMITS:
        parser.add_argument(f"--{name.replace('_', '-')}", type=int, default=getattr(Limits, name))
    return parser


def run_service(serve: Serve, arguments: argparse.Namespace) -> None:
    listeners = [socket.socket(fileno=fd) for fd in arguments.listen_fd]
    limits = Limits(**{name: getattr(arguments, name) for name in _LIMITS})
    asyncio.run(_until_dismissed(serve(listeners, arguments.server_port, limits)))


async def _until_dismissed(service: Coroutine[None, None, None]) -> None:
    loop, serving = asyncio.get_running_loop(), asyncio.create_task(service)

    def stop() -> None:
        if loop.remove_reader(sys.stdin):
            serving.cancel()

    # Nothing is ever written to standard input. It ends when the daemon does, even by SIGKILL.
    loop.add_reader(sys.stdin, stop)
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        loop.add_signal_handler(number, stop)
    with suppress(asyncio.CancelledError):
        await serving
