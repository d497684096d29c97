"""The same commands and snapshots over TCP, ENet, KCP and our protocol, on real sockets.

sudo .venv/bin/python -m tests.bench.transports

It needs root for the network namespaces. pyenet and kcp are installed into a temporary folder.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from netsim.exec.kernel import NamespaceUnavailable
from netsim.exec.namespace import Namespace
from netsim.lab.report import format_number, percentiles
from netsim.link.grammar import parse_two_way
from tests.bench.transports import padded_grid
from tests.bench.transports.process import command_line
from tests.bench.transports.workload import PERIODS, SIZE
from tests.checkout import ROOT
from tests.real_server import real_server

LINKS = {
    "0%": "delay 50ms",
    "10%": "delay 50ms loss 10%",
    "30%": "delay 50ms loss 30%",
    # A namespace carries whole IP packets, so this equals `rate 30kbit 28` in the proxy or the lab.
    "narrow": "delay 50ms rate 30kbit",
}
TRANSPORTS = {
    "TCP, no Nagle": ("tcp",),
    "ENet": ("enet",),
    "KCP, fastest mode": ("kcp",),
    "udpgame, once": ("udpgame", "once"),
    "udpgame, repeat": ("udpgame", "repeat"),
    "udpgame, adaptive": ("udpgame", "adaptive"),
}


def start_server(stack, transport, host, game):
    if transport == "udpgame":
        flags = "--game", game, "--set", f"{game}.size={SIZE}"
        return stack.enter_context(real_server(*flags, size=SIZE, period=PERIODS[game], bind=host)).port
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    server = stack.enter_context(subprocess.Popen(command_line("serve", transport, host, game), **pipes))
    return int(server.stdout.readline())


def measure(link, run, args):
    """Every transport at once. Returns, by transport, what each of its client processes printed."""
    # On the narrow link, each player needs a queue of their own, and so a namespace.
    narrow = link == "narrow"
    game, groups, players = ("padded", args.narrow_players, 1) if narrow else ("grid", 1, args.players)
    with ExitStack() as stack:
        commands = []
        for label, (name, *options) in TRANSPORTS.items():
            for group in range(groups):
                namespace = stack.enter_context(Namespace(parse_two_way(LINKS[link]), seed=1 + run))
                host, first_seed = namespace.host_address, (run * groups + group) * players
                port = start_server(stack, name, host, game)
                command = command_line("play", name, host, port, players, args.seconds, first_seed, *options)
                commands.append((label, namespace, command))
        clients = [
            (label, inside.popen(command, stdout=subprocess.PIPE)) for label, inside, command in commands
        ]
        results = {label: [] for label in TRANSPORTS}
        for label, client in clients:
            results[label].append(json.loads(client.communicate()[0]))
    print(f"{link}: done, at a load of {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores", flush=True)
    return results


def print_table(runs_by_link):
    print("\nKeystroke to confirmation in ms, p50 / p95 / p99, as the median of the runs\n")
    titles = [link if link == "narrow" else f"{link} loss" for link in runs_by_link]
    print(f"| Transport | {' | '.join(titles)} |\n|---|" + "---|" * len(titles))
    notes, keystrokes = [], {}
    for label in TRANSPORTS:
        cells = []
        for link, runs in runs_by_link.items():
            times = [percentiles([wait for client in run[label] for wait in client["waits"]]) for run in runs]
            cells.append(" / ".join(median_of(times, name) for name in ("p50", "p95", "p99")))
            keystrokes[link] = times[0]["count"]
            unconfirmed, unfinished = (
                sum(client[key] for run in runs for client in run[label])
                for key in ("unconfirmed", "unfinished")
            )
            if unconfirmed or unfinished:
                notes.append(
                    f"{label}, {link}: {unconfirmed} keystrokes were never confirmed, "
                    f"and {unfinished} players did not finish."
                )
        print(f"| {label} | {' | '.join(cells)} |")
    counts = ", ".join(f"{count:,} ({link})" for link, count in keystrokes.items())
    print(f"\nKeystrokes a cell in the first run: {counts}.", *notes, sep="\n")


def median_of(times, name):
    values = [each[name] for each in times]
    return format_number(None if None in values else median(values))


def main():
    parser = argparse.ArgumentParser(
        prog="python -m tests.bench.transports", description=__doc__.splitlines()[0]
    )
    parser.add_argument("--links", nargs="+", choices=LINKS, default=list(LINKS), metavar="LINK")
    parser.add_argument("--players", type=int, default=8, help="on each transport")
    parser.add_argument("--narrow-players", type=int, default=2, help="the same, on the narrow link")
    parser.add_argument("--seconds", type=float, default=90, help="of typing on each link")
    parser.add_argument("--runs", type=int, default=1, help="on each link, with different seeds")
    parser.add_argument("--jobs", type=int, default=2, help="how many runs go side by side")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-deps"]
        pins = ["--constraint", ROOT / "constraints.txt"]
        subprocess.run([*pip, *pins, "--target", folder, "pyenet", "kcp"], check=True)
        padded_grid.install(Path(folder))
        os.environ.update(
            PYTHONPATH=folder, XDG_STATE_HOME=folder, XDG_DATA_HOME=folder, XDG_RUNTIME_DIR=folder
        )
        with ThreadPoolExecutor(args.jobs) as pool:
            started = {
                link: [pool.submit(measure, link, run, args) for run in range(args.runs)]
                for link in args.links
            }
    print_table({link: [run.result() for run in runs] for link, runs in started.items()})


if __name__ == "__main__":
    try:
        main()
    except NamespaceUnavailable as error:
        sys.exit(str(error))
