"""The main function of a service's process, which udpgame/daemon/children.py starts."""

import argparse
import asyncio
import signal
import socket
import sys
from collections.abc import Callable, Coroutine, Sequence
from contextlib import suppress
from pathlib import Path

from udpgame.client.forwarding import Forwarder
from udpgame.tcp.server import ServiceConfig


def run_service(serve: Callable[[ServiceConfig], Coroutine[None, None, None]], argv: Sequence[str]) -> None:
    """Run `serve` until standard input closes or a signal comes, and then cancel it."""
    parser = argparse.ArgumentParser(description="gameserver379 starts this process.")
    parser.add_argument("--server-port", type=int, required=True)
    parser.add_argument("--listen-fd", type=int, action="append", required=True)
    parser.add_argument("--pending-per-address", type=int, required=True)
    parser.add_argument("--replays", type=Path)
    arguments = parser.parse_args(argv)
    listeners = [socket.socket(fileno=fd) for fd in arguments.listen_fd]
    forwarder = Forwarder(arguments.server_port, key=bytes.fromhex(sys.stdin.readline()))
    config = ServiceConfig(listeners, forwarder, arguments.pending_per_address, arguments.replays)
    asyncio.run(_until_stopped(serve(config)))


async def _until_stopped(service: Coroutine[None, None, None]) -> None:
    loop, serving = asyncio.get_running_loop(), asyncio.create_task(service)

    def stop() -> None:
        if loop.remove_reader(sys.stdin):
            serving.cancel()

    # Nothing follows the key, so standard input becomes readable only when the daemon's end closes.
    loop.add_reader(sys.stdin, stop)
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        loop.add_signal_handler(number, stop)
    with suppress(asyncio.CancelledError):
        await serving
