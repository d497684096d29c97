"""The telnet server under load: `python -m tests.bench.telnet [PEERS ...]`.

This process is only the telnet server. The game server has a process of its own, and so do the peers, who
play crash at 80x24 and turn three times a second. "key wait" is the round trip of a telnet option sent among
the keys. The telnet server answers it in the same step in which it sends those keys to the game server.
"""

import asyncio
import os
import random
import socket
import statistics
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from multiprocessing import get_context
from unittest.mock import patch

from client_urwid.screen.diff import FrameEncoder
from client_urwid.telnet.server import serve
from tests.client_urwid.telnet.client import DO, DOWN, IAC, LEFT, RIGHT, UP, WONT, TelnetClient
from tests.real_server import real_server
from tests.tcp.services import KNOWN_KEY_DAEMON, service_config

WARM_UP_SECONDS = 6
MEASURED_SECONDS = 12
UNKNOWN_OPTION = b"\x63"


sockets = []
"""The peers' sockets, in their process."""


def connect_peers(port, count):
    peers = []
    for _ in range(count):
        peers.append(TelnetClient(port))
        peers[-1].enter_lobby()  # At once, to answer the UTF-8 probe in time and be sent Unicode.
    for peer in peers:
        peer.play("crash")
    for peer in peers:
        peer.sees("space bomb")
    sockets[:] = [peer.socket for peer in peers]


async def drive(sock, seed, start, waits):
    reader, writer = await asyncio.open_connection(sock=sock, limit=1 << 20)
    generator, turns = random.Random(seed), [(UP, DOWN), (LEFT, RIGHT)]
    while time.time() < start + MEASURED_SECONDS:
        await asyncio.sleep(generator.uniform(0.2, 0.45))
        turns.reverse()
        sent = time.time()
        writer.write(generator.choice(turns[0]) + generator.choice([b" ", b"\r"]) + IAC + DO + UNKNOWN_OPTION)
        await reader.readuntil(IAC + WONT + UNKNOWN_OPTION)
        if sent > start:
            waits.append(time.time() - sent)
    writer.close()


def run_peers(start):
    async def everybody():
        waits = []
        await asyncio.gather(*(drive(sock, seed, start, waits) for seed, sock in enumerate(sockets)))
        return waits

    return asyncio.run(everybody())


async def measure(server, pool, peers):
    frames, sizes, update = Counter(), [], FrameEncoder.encode

    def counted(differ, *frame):
        frames[differ] += 1
        sizes.append(len(changes := update(differ, *frame)))
        return changes

    listener = socket.create_server(("127.0.0.1", 0))
    serving = asyncio.create_task(serve(service_config(listener, server.port)))
    await asyncio.wrap_future(pool.submit(connect_peers, listener.getsockname()[1], peers))
    start = time.time() + WARM_UP_SECONDS
    driving = asyncio.wrap_future(pool.submit(run_peers, start))
    await asyncio.sleep(WARM_UP_SECONDS)
    with patch.object(FrameEncoder, "encode", counted):
        cpu = time.process_time()
        await asyncio.sleep(MEASURED_SECONDS)
        cpu = time.process_time() - cpu
    waits = await driving
    serving.cancel()
    with suppress(asyncio.CancelledError):
        await serving
    assert len(frames) == peers
    slowest, fastest = (extreme(frames.values()) / MEASURED_SECONDS for extreme in (min, max))
    size = statistics.mean(filter(None, sizes))  # Frames in which nothing changed would flatter it.
    print(
        f"{peers:5} {slowest:8.1f} {fastest:8.1f} {size:12.0f}"
        f" {cpu / MEASURED_SECONDS:10.0%} {cpu / len(sizes) * 1e3:13.2f}"
        f" {statistics.median(waits) * 1e3:16.1f} {statistics.quantiles(waits, n=100)[-1] * 1e3:7.1f}"
    )


def main():
    print("peers  fps min  fps max  bytes/frame  of a core  CPU ms/frame  key wait ms p50     p99")
    with tempfile.TemporaryDirectory() as home, ProcessPoolExecutor(1, get_context("spawn")) as pool:
        os.environ.update(XDG_STATE_HOME=home, XDG_DATA_HOME=home, XDG_RUNTIME_DIR=home)
        for peers in map(int, sys.argv[1:] or (15, 30, 60)):
            with real_server("--set", "crash.wait=2", module=KNOWN_KEY_DAEMON) as server:
                asyncio.run(measure(server, pool, peers))


if __name__ == "__main__":
    main()
