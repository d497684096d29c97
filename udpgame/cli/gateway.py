"""A gateway's process, as the daemon starts it. udpgame/server/daemon/children.py has the contract."""

import argparse
import asyncio
import signal
import socket
import sys
from contextlib import suppress

from udpgame.gateways import maze, universe
from udpgame.server.settings import Limits

GATEWAYS = {"maze": maze.serve, "universe": universe.serve}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gateway", choices=GATEWAYS)
    parser.add_argument("--listen-fd", type=int, action="append", required=True)
    for flag in ("--server-port", "--connections", "--connections-per-address", "--rooms-per-address"):
        parser.add_argument(flag, type=int, required=True)
    asyncio.run(_serve(parser.parse_args()))


async def _serve(arguments: argparse.Namespace) -> None:
    listeners = [socket.socket(fileno=fd) for fd in arguments.listen_fd]
    limits = Limits(
        connections=arguments.connections,
        connections_per_address=arguments.connections_per_address,
        rooms_per_address=arguments.rooms_per_address,
    )
    serving = asyncio.create_task(GATEWAYS[arguments.gateway](listeners, arguments.server_port, limits))
    loop = asyncio.get_running_loop()

    def stop() -> None:
        if loop.remove_reader(sys.stdin):
            serving.cancel()

    loop.add_reader(sys.stdin, stop)
    loop.add_signal_handler(signal.SIGTERM, stop)
    with suppress(asyncio.CancelledError):
        await serving


if __name__ == "__main__":
    main()
