"""The status socket, beside the pid file. It sends one JSON object to each connection, and reads nothing."""

import json
import os
import resource
import socket
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from udpgame.daemon.children import Child
from udpgame.daemon.stats import BOUNDS, LoopStats
from udpgame.daemon.unix_socket import connect
from udpgame.server.core import Server

VERSION = 1
ANSWER_SECONDS = 5.0

Status = dict[str, Any]


def status_socket_path(pid_file: Path) -> Path:
    return pid_file.with_name(f"{pid_file.name}.sock")


def describe(
    server: Server, stats: LoopStats, children: Sequence[Child], port: int, started: float
) -> Status:
    rooms, counters = server.rooms.numbers, server.counters
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {
        "version": VERSION,
        "pid": os.getpid(),
        "port": port,
        "game": server.settings.game,
        "uptime_seconds": time.monotonic() - started,
        "cpu_seconds": time.process_time(),
        "peak_memory_bytes": peak if sys.platform == "darwin" else peak * 1024,
        "draining": server.draining,
        "connections": len(server.connections),
        "players": sum(len(room.players) for room in rooms),
        "spectators": sum(len(room.spectators) for room in rooms),
        "bots": sum(len(room.simulation.bots.players) for room in rooms),
        "rooms": len(rooms),
        "load": server.overload.load,
        "busy": str(server.overload.measures),
        "measures": server.overload.measures._asdict(),
        "joins": counters.joins,
        "evictions": counters.evictions,
        "ticks": counters.ticks,
        "ticks_skipped": counters.ticks_skipped,
        "rejections": dict(counters.rejections),
        "datagrams": {"received": stats.received, "sent": stats.sent, "unsent": stats.unsent},
        "bucket_bounds": BOUNDS,
        "tick_time": asdict(stats.tick_time),
        "lateness": asdict(stats.lateness),
        "services": {child.name: child.describe() for child in children},
    }


def answer(listener: socket.socket, status: Status) -> None:
    """The status fits in the socket's buffer, so a reader that never reads cannot block the server."""
    with suppress(OSError), listener.accept()[0] as reader:
        reader.send(json.dumps(status).encode() + b"\n", socket.MSG_DONTWAIT)


def read_status(path: Path) -> Status:
    """Raises OSError if no server answers."""
    with connect(path, ANSWER_SECONDS) as sock, sock.makefile("rb") as reader:
        line = reader.readline()
    if not line:
        raise ConnectionResetError("it is stopping")
    status: Status = json.loads(line)
    return status
