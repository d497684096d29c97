"""The same commands and snapshots over TCP, ENet and our protocol: real sockets, all at once on one link.

sudo .venv/bin/python -m tests.bench.transports

It needs root for the network namespace. pyenet is installed into a temporary folder, for this run only.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack

from netsim.exec.namespace import Namespace, NamespaceUnavailable
from netsim.lab.report import format_number, percentiles
from netsim.link.grammar import parse_two_way
from tests.bench.transports.process import command_line
from tests.bench.transports.workload import PERIOD, SIZE
from tests.real_server import real_server

PYENET = "pyenet==1.3.17"
LOSSES = (0, 10, 30)
TRANSPORTS = {
    "TCP, no Nagle": ("tcp",),
    "ENet": ("enet",),
    "udpgame, once": ("udpgame", "once"),
    "udpgame, repeat": ("udpgame", "repeat"),
    "udpgame, adaptive": ("udpgame", "adaptive"),
}


def start_server(stack, transport, host):
    if transport == "udpgame":
        return stack.enter_context(real_server(size=SIZE, period=PERIOD, bind=host)).port
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    server = stack.enter_context(subprocess.Popen(command_line("serve", transport, host), **pipes))
    return int(server.stdout.readline())


def measure(loss, players, seconds):
    with Namespace(parse_two_way(f"delay 50ms loss {loss}%")) as namespace, ExitStack() as stack:
        host = namespace.host_address
        ports = {label: start_server(stack, name, host) for label, (name, *_) in TRANSPORTS.items()}
        clients = {
            label: namespace.popen(
                command_line("play", name, host, ports[label], players, seconds, *options),
                stdout=subprocess.PIPE,
            )
            for label, (name, *options) in TRANSPORTS.items()
        }
        return {label: json.loads(client.communicate()[0]) for label, client in clients.items()}


def main():
    parser = argparse.ArgumentParser(
        prog="python -m tests.bench.transports", description=__doc__.splitlines()[0]
    )
    parser.add_argument("--players", type=int, default=8, help="on each transport")
    parser.add_argument("--seconds", type=float, default=90, help="of typing at each loss")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        subprocess.run([*pip, "--no-deps", "--target", folder, PYENET], check=True)
        os.environ.update(
            PYTHONPATH=folder, XDG_STATE_HOME=folder, XDG_DATA_HOME=folder, XDG_RUNTIME_DIR=folder
        )
        results = {}
        for loss in LOSSES:
            results[loss] = measure(loss, args.players, args.seconds)
            print(
                f"{loss}% loss: done, at a load of {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores",
                flush=True,
            )

    print("\nKeystroke to confirmation in ms, p50 / p95 / p99\n")
    print(
        "| Transport | " + " | ".join(f"{loss}% loss" for loss in LOSSES) + " |\n|---|" + "---|" * len(LOSSES)
    )
    notes = []
    for label in TRANSPORTS:
        cells = []
        for loss, found in ((loss, results[loss][label]) for loss in LOSSES):
            times = percentiles(found["waits"])
            cells.append(" / ".join(format_number(times[name]) for name in ("p50", "p95", "p99")))
            if found["unconfirmed"] or found["unfinished"]:
                notes.append(
                    f"{label} at {loss}%: {found['unconfirmed']} keystrokes were never confirmed, "
                    f"and {found['unfinished']} players did not finish."
                )
        print(f"| {label} | {' | '.join(cells)} |")
    print(f"\n{len(results[0]['ENet']['waits']):,} keystrokes a cell.", *notes, sep="\n")


if __name__ == "__main__":
    try:
        main()
    except NamespaceUnavailable as error:
        sys.exit(str(error))
