"""The real daemon under real connections, beside a bare sendto loop. Linux only: it reads /proc.

python -m tests.bench.capacity [idle] [players] [rooms] [churn]
"""

import os
import socket
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median

from tests.real_server import real_server
from udpgame.cli.load import moves, requests
from udpgame.daemon.descriptors import raise_open_file_limit
from udpgame.daemon.pidfile import default_pid_file
from udpgame.daemon.stats import Histogram
from udpgame.daemon.status import read_status, status_socket_path
from udpgame.load.generator import LoadGenerator
from udpgame.protocol.handshake import COOKIE_SECONDS

PERIOD, RATE, ROOM_SIZE, SECONDS, RUNS = 0.05, 5, 16, 10, 3
SNAPSHOT_BYTES = 45 + 10 * ROOM_SIZE
CORES = sorted(os.sched_getaffinity(0))


@contextmanager
def daemon(size=16, bind="127.0.0.1"):
    with real_server(size=size, period=PERIOD, bind=bind) as server:
        for thread in Path(f"/proc/{server.process.pid}/task").iterdir():
            os.sched_setaffinity(int(thread.name), {CORES[-1]})
        yield server


def status(server):
    return read_status(status_socket_path(default_pid_file(server.port)))


def core_share(before, after):
    """Between two statuses, by the server's clock: the load generator's `seconds` can be shorter."""
    seconds = after["uptime_seconds"] - before["uptime_seconds"]
    return (after["cpu_seconds"] - before["cpu_seconds"]) / seconds


def lateness_counts(before, after):
    return [b - a for a, b in zip(before["lateness"]["counts"], after["lateness"]["counts"], strict=True)]


def megabytes(server):
    pages = int(Path(f"/proc/{server.process.pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def descriptors(server):
    return len(os.listdir(f"/proc/{server.process.pid}/fd"))


def bare_loop(count):
    """CPU microseconds a datagram, in bursts one period apart, like the server's. Reading is not counted."""
    with ExitStack() as stack:
        sender, *sinks = (
            stack.enter_context(socket.socket(type=socket.SOCK_DGRAM)) for _ in range(count + 1)
        )
        for sink in sinks:
            sink.bind(("127.0.0.1", 0))
        addresses, payload, spent, rounds = (
            [sink.getsockname() for sink in sinks],
            bytes(SNAPSHOT_BYTES),
            0,
            60,
        )
        for _ in range(rounds):
            start = time.process_time()
            for address in addresses:
                sender.sendto(payload, address)
            spent += time.process_time() - start
            for sink in sinks:
                sink.recv(SNAPSHOT_BYTES)
            time.sleep(PERIOD)
    return spent / rounds / count * 1e6


def measure(players, room_size, **settings):
    with daemon(**settings) as server, LoadGenerator(socket.AF_INET, server.address, b"") as generator:
        empty = megabytes(server)
        generator.join(requests(players, room_size))
        admitted = len(generator.players)  # A busy server refuses the rest.
        generator.play(moves(), RATE, 2)
        before = status(server)
        report = generator.play(moves(), RATE, SECONDS)
        after = status(server)
        grown = megabytes(server) - empty
    core, counts = core_share(before, after), lateness_counts(before, after)
    return {
        "admitted": admitted,
        "delivered": report["snapshots_received"] / report["snapshots_expected"],
        "microseconds": core * report["seconds"] / max(report["snapshots_received"], 1) * 1e6,
        "core": core,
        "lateness": 1000 * Histogram(counts, 0, after["lateness"]["longest"]).quantile(0.99),
        "kilobytes": grown * 1000 / admitted,
        "own": report["own_cpu_share"],
    }


def idle():
    start = time.monotonic()
    with daemon() as server:
        serving = time.monotonic() - start
        before = status(server)
        time.sleep(10)
        share = core_share(before, status(server))
        print(f"idle: serving after {serving:.2f} s; {share:.3%} of a core; {megabytes(server):.1f} MB")


def compare_with_bare_loop(count, bind):
    before, row = bare_loop(count), measure(count, ROOM_SIZE, bind=bind)
    bare = (before + bare_loop(count)) / 2
    return row | {"bare": bare, "ratio": row["microseconds"] / bare}


def players():
    print(f"Each figure is the median of {RUNS} runs of {SECONDS} s. Lateness is a bound on the p99.")
    print(
        "offered  admitted  bind       delivered  us/snapshot  bare us  ratio (range)     core  late ms"
        "  KB/player"
    )
    # Bound to every address, the server must name each datagram's source, which costs a little more.
    for count, bind in ((200, "127.0.0.1"), (800, "127.0.0.1"), (800, "::"), (1500, "127.0.0.1")):
        runs = [compare_with_bare_loop(count, bind) for _ in range(RUNS)]
        row = medians(runs)
        ratios = [run["ratio"] for run in runs]
        print(
            f"{count:7}  {row['admitted']:8}  {bind:9}  {row['delivered']:9.2%}"
            f"  {row['microseconds']:11.1f}  {row['bare']:7.1f}"
            f"  {row['ratio']:.1f} ({min(ratios):.1f} to {max(ratios):.1f})  {row['core']:4.0%}"
            f"  {row['lateness']:7.1f}  {row['kilobytes']:9.1f}"
        )


def medians(runs):
    return {key: median(run[key] for run in runs) for key in runs[0]}


def rooms():
    print("one room  admitted  bytes/snapshot  Mbit/s needed delivered  core  p99 late ms  load tool's core")
    for count in (16, 256, 1024):
        row = medians([measure(count, count, size=64) for _ in range(RUNS)])
        admitted = row["admitted"]
        content = 7 + 10 * admitted
        size = content + 38 * -(-content // 1162)
        print(
            f"{count:8}  {admitted:8}  {size:14}  {size * 8 * admitted / PERIOD / 1e6:12.1f}"
            f"  {row['delivered']:9.2%}  {row['core']:4.0%}  {row['lateness']:11.1f}  {row['own']:16.0%}"
        )


def churn():
    """Slowed down, so that the run lasts several times as long as the server remembers a join."""
    print("joins    MB  descriptors")
    batch, seconds_per_batch = 250, 0.4
    with daemon() as server:
        for done in range(batch, 100_001, batch):
            start = time.monotonic()
            with LoadGenerator(socket.AF_INET, server.address, b"") as generator:
                generator.join(requests(batch, ROOM_SIZE))
            time.sleep(max(0, start + seconds_per_batch - time.monotonic()))
            if done == batch or done % 20_000 == 0:
                print(f"{done:6}  {megabytes(server):4.1f}  {descriptors(server):11}")
        joins = status(server)["joins"]
        print(f"({joins} joins counted; each is remembered for {2 * COOKIE_SECONDS} s)")


if __name__ == "__main__":
    raise_open_file_limit()
    parts = {part.__name__: part for part in (idle, players, rooms, churn)}
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"XDG_STATE_HOME": folder, "XDG_DATA_HOME": folder, "XDG_RUNTIME_DIR": folder}
        for name in sys.argv[1:] or parts:
            parts[name]()
