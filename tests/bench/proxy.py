"""What `netsim proxy` and the link model cost: python -m tests.bench.proxy

The proxy is the real command, in a process of its own, with an empty link. Exits 1 if it misses a target.
"""

import argparse
import re
import resource
import socket
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

from netsim import Link, parse_link
from tests.netsim.sockets import NETSIM, round_trip, udp

PAYLOAD = bytes(200)
TARGET_ADDED_MS = 1.0
TARGET_RATE = 20_000


@contextmanager
def proxy_for(server, link=""):
    command = [*NETSIM, "proxy", "--listen", "0", "--to", str(server.getsockname()[1]), "--link", link]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield "127.0.0.1", int(re.search(r":(\d+)", process.stdout.readline())[1])
        finally:
            process.terminate()
            process.communicate()


def median_round_trip_ms(client, server, address, count):
    times = []
    for _ in range(count):
        time.sleep(0.001)  # so that the proxy has gone to sleep, as it does between a game's datagrams
        start = time.perf_counter()
        round_trip(client, server, address, PAYLOAD)
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1000


def offer(client, server, address, rate, seconds):
    """Send at a steady rate. Returns how many arrived, and how long the last took from the start."""
    server.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4 << 20)
    server.setblocking(False)
    total, sent, arrived = int(rate * seconds), 0, 0
    start = latest = time.perf_counter()
    while arrived < total and (now := time.perf_counter()) < latest + 1:
        for _ in range(min(int((now - start) * rate) - sent, total - sent, 100)):
            client.sendto(PAYLOAD, address)
            sent += 1
        with suppress(BlockingIOError):
            while server.recv(2048):
                arrived, latest = arrived + 1, now
        if sent == total or sent >= int((time.perf_counter() - start) * rate):
            time.sleep(0.0005)
    return total, arrived, latest - start


def children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def model_microseconds(text, count=200_000):
    link = Link(parse_link(text))
    start = time.process_time()
    for n in range(count):
        link.send(PAYLOAD, n * 0.01)
    return (time.process_time() - start) / count * 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rate", type=int, default=TARGET_RATE, help="datagrams a second to offer")
    parser.add_argument("--seconds", type=float, default=5)
    args = parser.parse_args()

    with udp() as client, udp() as server:
        direct = median_round_trip_ms(client, server, server.getsockname(), 1000)
        with proxy_for(server) as address:
            added = (median_round_trip_ms(client, server, address, 1000) - direct) / 2
        with proxy_for(server, "delay 10ms") as address:
            late = (median_round_trip_ms(client, server, address, 100) - direct) / 2 - 10
        cpu = children_cpu()
        with proxy_for(server) as address:
            total, arrived, elapsed = offer(client, server, address, args.rate, args.seconds)
        cpu = children_cpu() - cpu

    print(f"added each way, empty link, median   {added:.3f} ms (target: under {TARGET_ADDED_MS:g})")
    print(f"added beyond `delay 10ms`, median    {late:.3f} ms")
    print(f"offered {args.rate:,} a second: {arrived:,} of {total:,} carried in {elapsed:.2f} s")
    print(f"proxy CPU, with its start-up         {cpu / max(arrived, 1) * 1e6:.1f} us a datagram")
    for text in "delay 50ms 10ms loss 10%", "train":
        print(f"model CPU, {text:<25} {model_microseconds(text):.1f} us a datagram")
    return 0 if added < TARGET_ADDED_MS and arrived == total and elapsed < args.seconds * 1.02 else 1


if __name__ == "__main__":
    sys.exit(main())
