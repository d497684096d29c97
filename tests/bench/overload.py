"""The real server, offered three times what it can carry. Linux only.

python -m tests.bench.overload [grid] [maze] [shooter]

Sixteen players stay in `main` throughout, and their confirmations are measured before and during the crowd's
visit. What the server can carry is worked out from the share of a core that a small crowd takes.
"""

import os
import socket
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from statistics import median

from tests.bench.capacity import CORES, RATE, core_share, daemon, status
from tests.real_server import eventually
from udpgame.daemon.descriptors import raise_open_file_limit
from udpgame.games import Action
from udpgame.games.registry import find_game
from udpgame.load.generator import LoadGenerator
from udpgame.protocol.handshake import Request

RUNS, SECONDS = 3, 8
CROWDS = {
    # Players in each room, the server's bots in each room, the players' actions, and a small crowd's rooms.
    "grid": (16, 0, ("up", "down", "left", "right"), 50),
    "maze": (1, 8, ("stay",), 40),
    "shooter": (1, 3, ("flip",), 40),
}


def encoded(game, actions):
    return [find_game(game).action_set.encode([Action(action)]) for action in actions]


def crowd(address, game, rooms, seconds):
    """Runs in a process of its own. It asks for every place once, as fast as the server answers."""
    size, bots, actions, _ = CROWDS[game]
    visit, moves = time.monotonic_ns() % 10**6, encoded(game, actions)
    requests = [
        Request(f"{visit}-{n}", game=game, room=f"{visit}-{n // size}", bots=bots)
        for n in range(rooms * size)
    ]
    with LoadGenerator(socket.AF_INET, address, b"") as generator:
        generator.join(requests, 20, moves, RATE)
        return generator.play(moves, RATE, seconds)


def measure(game):
    size, *_, few_rooms = CROWDS[game]
    moves = encoded("grid", CROWDS["grid"][2])
    with (
        daemon() as server,
        ProcessPoolExecutor(1) as pool,
        LoadGenerator(socket.AF_INET, server.address, b"") as regulars,
    ):

        def wait_until_not_busy():
            eventually(lambda: regulars.play(moves, RATE, 0.05) and not status(server)["busy"])

        regulars.join([Request(f"regular-{n}") for n in range(16)])
        unloaded = regulars.play(moves, RATE, SECONDS)

        visit = pool.submit(crowd, server.address, game, few_rooms, 10)
        regulars.play(moves, RATE, 6)  # shooter's first waves take that long to come.
        before = status(server)
        regulars.play(moves, RATE, 3)
        capacity = round(few_rooms / core_share(before, status(server)))
        while not visit.done():
            regulars.play(moves, RATE, 0.2)
        wait_until_not_busy()  # On a slow machine, even the small crowd makes the server busy.

        # The regulars are measured from the crowd's first join, since its arrival is the hardest part.
        visit = pool.submit(crowd, server.address, game, 3 * capacity, 2 * SECONDS)
        loaded = regulars.play(moves, RATE, 2 * SECONDS)
        during = status(server)
        while status(server)["players"] >= during["players"] and not visit.done():
            regulars.play(moves, RATE, 0.05)
        leaving = time.monotonic()
        wait_until_not_busy()
        recovery, report = time.monotonic() - leaving, visit.result()
    return {
        "offered": 3 * capacity * size,
        "admitted": report["players"],
        "told busy": sum(n for message, n in report["players_refused"].items() if "busy" in message),
        "load %": 100 * during["load"],
        "p99 ms before": unloaded["confirmation_ms"]["p99"],
        "p99 ms during": loaded["confirmation_ms"]["p99"],
        "crowd's p99 ms": report["confirmation_ms"]["p99"],
        "evicted": during["evictions"],
        "recovery s": recovery,
    }


if __name__ == "__main__":
    raise_open_file_limit()
    os.sched_setaffinity(0, CORES[:-1] or CORES)
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"XDG_STATE_HOME": folder, "XDG_DATA_HOME": folder, "XDG_RUNTIME_DIR": folder}
        print(f"Each figure is the median of {RUNS} runs.")
        for game in sys.argv[1:] or CROWDS:
            runs = [measure(game) for _ in range(RUNS)]
            figures = (f"{key} {round(median(run[key] for run in runs), 1):g}" for key in runs[0])
            print(f"{game}: {', '.join(figures)}", flush=True)
