"""How many datagrams a second netsim carries: python -m tests.bench.rate [--beside OTHER_CHECKOUT]

A sender keeps a fixed number of datagrams on their way to a receiver, so that netsim is always busy and
never overflows. Each figure is the median of the runs. The two checkouts take turns. `exec` needs root.
"""

import argparse
import itertools
import os
import random
import re
import select
import socket
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from netsim.realtime.mmsg import MessageBuffers
from netsim.realtime.scheduler import BATCH
from netsim.realtime.sockets import UdpSource, send_batch, udp_socket
from tests.checkout import ROOT
from tests.netsim.sockets import NETSIM

WINDOW = 1024
STALL_SECONDS = 0.5


class Case(NamedTuple):
    front: str
    link: str = "clean"
    sizes: range = range(1200, 1201)
    clients: int = 1
    server: str = "127.0.0.1"


CASES = {
    "proxy, 1,200 bytes each": Case("proxy"),
    "proxy, 100 to 1,200 bytes": Case("proxy", sizes=range(100, 1201)),
    "proxy, `delay 1ms rate 10gbit`": Case("proxy", "delay 1ms rate 10gbit limit 2000"),
    "proxy, 64 clients in turn": Case("proxy", clients=BATCH),
    "exec, to a server on 0.0.0.0": Case("exec", server="0.0.0.0"),
    "exec, to a server on 127.0.0.1": Case("exec"),
}


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def load(case, address, netsim_pid, seconds):
    """Runs inside `exec` too, so it gets the server's socket as its standard input."""
    buffers, server = MessageBuffers(), socket.socket(fileno=0)
    receiver = UdpSource(server, buffers)
    datagrams = [bytes(size) for size in random.Random(1).choices(case.sizes, k=BATCH // case.clients)]
    clients = [socket.socket(type=socket.SOCK_DGRAM) for _ in range(case.clients)]
    on_the_way = arrived = 0
    cpu, start = cpu_seconds(netsim_pid), time.monotonic()
    while (elapsed := time.monotonic() - start) < seconds:
        while on_the_way < WINDOW:
            for client in clients:
                send_batch(client, buffers, datagrams, address)
            on_the_way += BATCH
        if not select.select([server], [], [], STALL_SECONDS)[0]:
            on_the_way = 0  # they were lost
        while count := len(receiver.read()):
            arrived, on_the_way = arrived + count, on_the_way - count
    print(arrived / elapsed, (cpu_seconds(netsim_pid) - cpu) / max(arrived, 1) * 1e6)


def measure(checkout, title, seconds):
    """Datagrams a second, and netsim's microseconds of CPU for each."""
    case = CASES[title]
    loader = [
        "env",
        "-C",
        ROOT,
        sys.executable,
        "-m",
        "tests.bench.rate",
        "--seconds",
        str(seconds),
        "--load",
        title,
    ]
    # `python -c` imports netsim from its working directory.
    options = {"cwd": checkout, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with udp_socket(socket.AF_INET) as server:
        server.bind((case.server, 0))
        port = str(server.getsockname()[1])
        if case.front == "exec":
            command = [*NETSIM, "exec", "--link", case.link, "--", *loader, port, "0"]
            output = subprocess.run(command, stdin=server, check=True, **options).stdout
        else:
            command = [*NETSIM, "proxy", "--link", case.link, "--listen", "0", "--to", port]
            with subprocess.Popen(command, stdin=subprocess.DEVNULL, **options) as proxy:
                try:
                    port = re.search(r":(\d+)", proxy.stdout.readline())[1]
                    output = subprocess.check_output([*loader, port, str(proxy.pid)], stdin=server)
                finally:
                    proxy.terminate()
                    proxy.communicate()
    return tuple(map(float, output.split()))


def report(title, checkouts, args):
    runs = {checkout: [] for checkout in checkouts}
    for _, checkout in itertools.product(range(args.runs), checkouts):
        runs[checkout].append(measure(checkout, title, args.seconds))
    medians = [tuple(map(statistics.median, zip(*results, strict=True))) for results in runs.values()]
    cells = [f"{rate:,.0f} ({cpu:.1f} us)" if rate else "cannot" for rate, cpu in medians]
    if len(medians) == 2:
        (rate, cpu), (other_rate, other_cpu) = medians
        cells.append(f"{rate / other_rate:.2f} ({other_cpu / cpu:.2f})" if other_rate else "")
    print(f"| {title} | {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--beside", type=Path, metavar="CHECKOUT", help="another version, to compare with")
    parser.add_argument("--seconds", type=float, default=2)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--only", default="", help="the cases whose title has this text")
    parser.add_argument("--load", nargs=3, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.load:
        title, port, pid = args.load
        address = os.environ.get("NETSIM_HOST", "127.0.0.1"), int(port)
        load(CASES[title], address, int(pid) or os.getppid(), args.seconds)
        return
    if args.beside and not (args.beside / "netsim").is_dir():
        parser.error(f"{args.beside} is not a checkout of this project")
    columns = ["Datagrams a second (netsim's CPU for each)", "This checkout"]
    columns += ["The other", "Ratio (by CPU)"] if args.beside else []
    print(f"| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
    for title, case in CASES.items():
        if args.only in title and (case.front == "proxy" or os.geteuid() == 0):
            report(title, [ROOT, args.beside] if args.beside else [ROOT], args)
    print(f"\nat a load of {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


if __name__ == "__main__":
    main()
