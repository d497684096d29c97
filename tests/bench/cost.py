"""What rooms cost in CPU time, today and in the last release, run in turn. Linux only: it reads /proc.

python -m tests.bench.cost [maze] [shooter] [grid] [lab]
"""

import json
import os
import socket
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from tests.releases.versions import RELEASES, TODAY, extract
from udpgame.daemon.descriptors import raise_open_file_limit
from udpgame.games import Action
from udpgame.games.registry import find_game
from udpgame.load.generator import LoadGenerator
from udpgame.protocol.handshake import Request

RUNS, SECONDS = 5, 6
CORES = sorted(os.sched_getaffinity(0))


@contextmanager
def daemon(version, *flags):
    """Yields its port, and a function that reads its CPU time."""
    flags = "--attached", "--bind", "127.0.0.1", "--log", Path(os.environ["XDG_STATE_HOME"], "log"), *flags
    with version.start("gameserver379", 16, 0.05, 0, 1, *flags) as server:
        port, threads = json.loads(server.stdout.readline())["port"], Path(f"/proc/{server.pid}/task")
        for thread in threads.iterdir():
            os.sched_setaffinity(int(thread.name), {CORES[-1]})
        yield port, lambda: sum(int(f.read_text().split()[0]) for f in threads.glob("*/schedstat")) / 1e9


def rooms_with_bots(version, game, rooms, bots, action, warm_up, *flags):
    """The percentage of a core. Each room has one player, who only keeps it open."""
    moves = [find_game(game).action_set.encode([Action(action)])]
    with (
        daemon(version, *flags) as (port, cpu_seconds),
        LoadGenerator(socket.AF_INET, ("127.0.0.1", port), b"") as generator,
    ):
        generator.join([Request("ada", game=game, room=f"room-{n}", bots=bots) for n in range(rooms)])
        generator.play(moves, 1, warm_up)
        cpu, start = cpu_seconds(), time.monotonic()
        report = generator.play(moves, 1, SECONDS)
        assert not report["players_ended"]
        return 100 * (cpu_seconds() - cpu) / (time.monotonic() - start)


def maze(version):
    """4 recorded maze rooms, 8 bots each (% of a core)"""
    return rooms_with_bots(version, "maze", 4, 8, "stay", 2, "--record")


def shooter(version):
    """40 shooter rooms, 3 bots each (% of a core)"""
    return rooms_with_bots(version, "shooter", 40, 3, "flip", 8)  # The first waves take that long to come.


def grid(version):
    """800 grid players (microseconds a snapshot)"""
    flags = "--players", 800, "--room-size", 16, "--rate", 5, "--seconds", SECONDS + 3
    # Each version has its own clients: today's send two more reports a second, which the server must read.
    with daemon(version) as (port, cpu_seconds), version.start("udpgame", "load", "127.0.0.1", port, *flags):
        time.sleep(2.5)
        cpu, start = cpu_seconds(), time.monotonic()
        time.sleep(SECONDS)
        return (cpu_seconds() - cpu) / (time.monotonic() - start) / (800 / 0.05) * 1e6


def lab(version):
    """netsim run, 4 grid players, 10% loss (times real time)"""

    def cpu_seconds(seconds):
        before = os.times()
        flags = "--link", "delay 50ms loss 10%", "--players", 4, "--period", 0.2, "--seconds", seconds
        version.output("netsim", "run", *flags)
        return sum(os.times()[2:4]) - sum(before[2:4])

    return 1000 / (cpu_seconds(1010) - cpu_seconds(10))  # The difference leaves out the time to start.


if __name__ == "__main__":
    raise_open_file_limit()
    rows = {row.__name__: row for row in (maze, shooter, grid, lab)}
    with tempfile.TemporaryDirectory() as state, tempfile.TemporaryDirectory() as folder:
        os.environ |= {"XDG_STATE_HOME": state, "XDG_DATA_HOME": state, "XDG_RUNTIME_DIR": state}
        name, commit = list(RELEASES.items())[-1]
        release = extract(commit, Path(folder))
        print(f"{f'Median of {RUNS} runs':56}  {name:>7}    today  ratio (range)")
        for row in map(rows.get, sys.argv[1:] or rows):
            pairs = [(row(release), row(TODAY)) for _ in range(RUNS)]
            old, new = map(median, zip(*pairs, strict=True))
            ratios = [new / old for old, new in pairs]
            spread = f"{median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"
            print(f"{row.__doc__:56}  {old:7.1f}  {new:7.1f}  {spread}", flush=True)
