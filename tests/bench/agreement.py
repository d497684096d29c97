"""Compares virtual time with real sockets through the proxy, on the same links.

python -m tests.bench.agreement            grid on wide links: p50 and p95 must agree within 10%
python -m tests.bench.agreement --narrow   three games on narrow links: p50 and p99, within 20%

Exits 1 if keystroke to confirmation does not agree that closely.
"""

import argparse
import asyncio
import math
import os
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import replace
from random import Random
from statistics import median

import udpgame
from netsim.lab.experiment import REJOIN_SECONDS, SETTLE_SECONDS, Experiment
from netsim.lab.keystrokes import KEYSTROKE_SECONDS, KeystrokeGenerator
from netsim.lab.report import format_number, percentiles
from netsim.link.grammar import parse_two_way
from netsim.proxy.proxy import Proxy
from tests.real_server import real_server
from udpgame.games.registry import find_game

VIRTUAL_SEEDS = 5
REAL_RUNS = 3
WIDE = [
    Experiment(parse_two_way(link), players=12, period=0.1, delivery=delivery, options={"size": 1024})
    for link, delivery in (
        ("delay 50ms", "adaptive"),
        ("delay 50ms loss 10%", "adaptive"),
        ("delay 50ms 20ms loss 30%", "adaptive"),
        ("delay 50ms loss 10%", "repeat"),
    )
]
NARROW = [
    Experiment(parse_two_way(link), game, seconds=120)
    for link, games in (
        ("delay 50ms rate 30kbit 28", ("shooter", "crash")),
        ("delay 50ms rate 56kbit 28 loss 5%", ("shooter", "crash", "maze")),
        ("delay 650ms loss 2% rate 20kbit 28", ("shooter", "crash", "maze")),
    )
    for game in games
]


async def play_one_game(connection, generator, until, waits):
    """As the lab's players do: press the bot's keys at a person's pace, until the game or the time ends."""
    keys, pressed_at = KeystrokeGenerator(connection.game, generator), {}

    async def watch():
        async for moment in connection:
            for number in [number for number in pressed_at if number <= moment.ack]:
                waits.append(time.monotonic() - pressed_at.pop(number))
            keys.see(moment)

    watching = asyncio.create_task(watch())
    while not watching.done() and time.monotonic() < until + (SETTLE_SECONDS if pressed_at else 0):
        await asyncio.wait([watching], timeout=generator.uniform(*KEYSTROKE_SECONDS))
        if time.monotonic() < until and not connection.goodbye and (action := keys.press()):
            pressed_at[connection.send(str(action))] = time.monotonic()
    watching.cancel()


async def play(address, experiment):
    waits, until = [], time.monotonic() + experiment.seconds

    async def player(number):
        generator = Random(number)
        while time.monotonic() < until:
            with suppress(udpgame.ConnectError):
                joining = udpgame.connect(*address, name=f"bot-{number}", delivery=experiment.delivery)
                async with joining as connection:
                    await play_one_game(connection, generator, until, waits)
            await asyncio.sleep(REJOIN_SECONDS)

    await asyncio.gather(*map(player, range(experiment.players)))
    return waits


def on_real_sockets(experiment):
    game = experiment.game
    period = experiment.period or find_game(game).period
    with (
        real_server("--game", game, period=period, **experiment.options) as server,
        Proxy(server.address, experiment.link, experiment.seed) as proxy,
    ):
        return percentiles(asyncio.run(play(proxy.address, experiment)))


def in_virtual_time(experiment):
    return experiment.run()["confirmation_ms"]


def repeat(pool, measure, cases, seeds):
    """For each case, its results with the seeds from 1 up."""
    started = [[pool.submit(measure, replace(case, seed=1 + n)) for n in range(seeds)] for case in cases]
    return [[run.result() for run in runs] for runs in started]


def medians(runs):
    if not all(run["count"] for run in runs):
        return percentiles([])
    return {name: median(run[name] for run in runs) for name in ("p50", "p95", "p99")}


def format_range(values):
    measured = [value for value in values if value is not None]
    return " to ".join(format_number(end(measured, default=None)) for end in (min, max))


def main():
    parser = argparse.ArgumentParser(
        prog="python -m tests.bench.agreement", description=__doc__.splitlines()[0]
    )
    parser.add_argument("--narrow", action="store_true", help="compare on the narrow links")
    parser.add_argument("--seconds", type=float, help="of typing (default: 60, or with --narrow, 120)")
    parser.add_argument("--jobs", type=int, default=4, help="how many runs go side by side")
    args = parser.parse_args()
    cases, tail, tolerance = (NARROW, "p99", 0.2) if args.narrow else (WIDE, "p95", 0.1)
    cases = [replace(case, seconds=args.seconds or case.seconds) for case in cases]
    with ProcessPoolExecutor(args.jobs) as pool:
        real_runs = repeat(pool, on_real_sockets, cases, REAL_RUNS)
        load = os.getloadavg()[0]
        # Only afterwards, because these would take the CPU from the real runs.
        virtual_runs = repeat(pool, in_virtual_time, cases, VIRTUAL_SEEDS)

    columns = f"p50, virtual / real | {tail}, virtual / real | Largest difference | Range of {tail}"
    print(f"| Link | Game | Delivery | {columns} |")
    print("|---|---|---|---|---|---|---|")
    worst = 0
    for case, virtual, real in zip(cases, virtual_runs, real_runs, strict=True):
        pairs = [(medians(virtual)[name], medians(real)[name]) for name in ("p50", tail)]
        apart = max(abs(lab - proxy) / proxy if lab and proxy else math.inf for lab, proxy in pairs)
        cells = " | ".join(" / ".join(map(format_number, pair)) for pair in pairs)
        ranges = " / ".join(format_range([run[tail] for run in runs]) for runs in (virtual, real))
        print(f"| `{case.link.down}` | {case.game} | {case.delivery} | {cells} | {apart:.1%} | {ranges} |")
        worst = max(worst, apart)
    result = "met" if worst <= tolerance else "MISSED"
    print(f"\nWithin {tolerance:.0%}: {result}. The load was {load:.1f} on {os.cpu_count()} cores.")
    return 0 if worst <= tolerance else 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(XDG_STATE_HOME=folder, XDG_DATA_HOME=folder, XDG_RUNTIME_DIR=folder)
        sys.exit(main())
