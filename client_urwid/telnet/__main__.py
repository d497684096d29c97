"""The door's process. The daemon starts it with sockets that already listen, and holds its standard input."""

import asyncio
import logging
import signal
import socket
import sys
from contextlib import suppress

from client_urwid.telnet.door import serve
from udpgame.cli.command import Parser, port
from udpgame.server.settings import Limits

LIMITS = ("connections", "connections_per_address", "rooms_per_address")


async def _serve_until_told(listeners: list[socket.socket], server_port: int, limits: Limits) -> None:
    loop = asyncio.get_running_loop()
    serving = asyncio.create_task(serve(listeners, server_port, limits))

    def stop() -> None:
        if loop.remove_reader(sys.stdin):
            serving.cancel()

    # Nothing is ever written to standard input. It ends when the daemon does, even by SIGKILL.
    loop.add_reader(sys.stdin, stop)
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        loop.add_signal_handler(number, stop)
    with suppress(asyncio.CancelledError):
        await serving


def main() -> None:
    parser = Parser(prog="python -m client_urwid.telnet", description="Run by `gameserver379 --telnet PORT`.")
    parser.add_argument("--server-port", type=port, required=True)
    parser.add_argument("--listen-fd", type=int, action="append", required=True)
    for name in LIMITS:
        parser.add_argument(f"--{name.replace('_', '-')}", type=int, default=getattr(Limits, name))
    arguments = parser.parse_args()
    listeners = [socket.socket(fileno=fd) for fd in arguments.listen_fd]
    limits = Limits(**{name: getattr(arguments, name) for name in LIMITS})
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    asyncio.run(_serve_until_told(listeners, arguments.server_port, limits))


if __name__ == "__main__":
    main()
