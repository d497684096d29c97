"""Does virtual time tell the truth? The same links, simulated and then on real sockets through the proxy.

python -m tests.bench.agreement

Exits 1 unless p50 and p95 of keystroke to confirmation agree within 10%.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile

from netsim import lossy_link
from netsim.lab.experiment import Experiment
from netsim.lab.report import percentiles
from netsim.link.grammar import parse_two_way
from tests.bench.transports.process import command_line
from tests.bench.transports.workload import PERIOD, SIZE
from tests.real_server import real_server
from udpgame.protocol.delivery import Delivery

TOLERANCE = 0.1
PLAYERS = 12
CASES = (
    ("delay 50ms", "adaptive"),
    ("delay 50ms loss 10%", "adaptive"),
    ("delay 50ms 20ms loss 30%", "adaptive"),
    ("delay 50ms loss 10%", "repeat"),
)


def for_real(link, delivery, seconds):
    with real_server(size=SIZE, period=PERIOD) as server, lossy_link(server.address, link) as proxy:
        players = command_line("play", "udpgame", *proxy.address, PLAYERS, seconds, delivery)
        return percentiles(json.loads(subprocess.check_output(players))["waits"])


def in_virtual_time(link, delivery, seconds):
    experiment = Experiment(
        parse_two_way(link),
        players=PLAYERS,
        period=PERIOD,
        seconds=5 * seconds,  # It is cheap, and leaves only the real run's sampling error.
        delivery=Delivery(delivery),
        options={"size": SIZE},
    )
    return experiment.run()["confirmation_ms"]


def main():
    parser = argparse.ArgumentParser(
        prog="python -m tests.bench.agreement", description=__doc__.splitlines()[0]
    )
    parser.add_argument("--seconds", type=float, default=60, help="of typing on each link")
    seconds = parser.parse_args().seconds
    print("| Link | Delivery | p50, virtual / real | p95, virtual / real | Furthest apart |")
    print("|---|---|---|---|---|")
    worst = load = 0
    for link, delivery in CASES:
        real, virtual = for_real(link, delivery, seconds), in_virtual_time(link, delivery, seconds)
        pairs = [(virtual[name], real[name]) for name in ("p50", "p95")]
        apart = max(abs(simulated - measured) / measured for simulated, measured in pairs)
        cells = " | ".join(f"{simulated:.0f} / {measured:.0f}" for simulated, measured in pairs)
        print(f"| `{link}` | {delivery} | {cells} | {apart:.1%} |", flush=True)
        worst, load = max(worst, apart), max(load, os.getloadavg()[0])
    verdict = "met" if worst <= TOLERANCE else "MISSED"
    print(f"\nWithin {TOLERANCE:.0%}: {verdict}. The load was at most {load:.1f} on {os.cpu_count()} cores.")
    return 0 if worst <= TOLERANCE else 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(XDG_STATE_HOME=folder, XDG_DATA_HOME=folder, XDG_RUNTIME_DIR=folder)
        sys.exit(main())
