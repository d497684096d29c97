"""Bad traffic at a real daemon on loopback, while real clients play. Linux only: it reads /proc.

    python -m tests.bench.abuse [KIND ...]

Each row has a daemon of its own. A connected abuser uses every connection or room that one address may have.
"""

import multiprocessing
import os
import socket
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

from tests.bench.abuse_traffic import CONNECTED, UNVERIFIED, UnverifiedSenders
from tests.bench.capacity import CORES, core_share, lateness_counts, megabytes, status
from tests.real_server import real_server
from udpgame.cli.load import moves, requests
from udpgame.load.generator import LoadGenerator

PLAYERS, ROOM_SIZE, PERIOD, MOVES_A_SECOND = 64, 8, 0.05, 5
RATE, SECONDS, ON_TIME_SECONDS = 20_000, 5, 0.01
HEADING = f"""\
{PLAYERS} players in rooms of {ROOM_SIZE}, period {PERIOD} s; each abuse for {SECONDS} s, up to {RATE}/s.
On time: the tick's last snapshot left within {ON_TIME_SECONDS * 1000:g} ms of its deadline. Skipped is late.
Queued: the share of the time that the server waited for a core. Over a few percent, the host is too busy.
Log: lines written. p99 ms: from a player's move to the snapshot that confirms it.

                      the server                                    the players      unverified addresses
abuse       a second  on time  core  queued  MB before  after  log  snapshots  p99 ms  bytes sent  returned"""


def abuse(kind, port, pipe):
    """The abuser's process: prepare, wait for the signal to start, send at the rate, and report."""
    senders = UnverifiedSenders(port)
    steps = senders.flood(kind(port)) if kind in UNVERIFIED else kind(port)
    next(steps)
    pipe.send("ready")
    pipe.recv()
    start, done = time.monotonic(), 0
    while (elapsed := time.monotonic() - start) < SECONDS:
        done += sum(1 for _ in islice(steps, min(int(elapsed * RATE) - done, 200)))
        if done + 20 > (time.monotonic() - start) * RATE:
            time.sleep(0.001)
    time.sleep(0.1)
    senders.collect()
    amplified = sum(got > senders.sent[sock] for sock, got in senders.returned.items())
    pipe.send((done / elapsed, senders.sent.total(), senders.returned.total(), amplified))


def none(port):
    return iter([None])


def measure(kind):
    with (
        real_server(size=64, period=PERIOD, module="tests.bench.abuse_daemon") as server,
        LoadGenerator(socket.AF_INET, server.address, b"") as generator,
    ):
        for thread in os.listdir(f"/proc/{server.process.pid}/task"):
            os.sched_setaffinity(int(thread), {CORES[-1]})
        generator.join(requests(PLAYERS, ROOM_SIZE))
        pipe, far_end = multiprocessing.Pipe()
        abuser = multiprocessing.get_context("fork").Process(
            target=abuse, args=(kind, server.port, far_end), daemon=True
        )
        abuser.start()
        far_end.close()
        generator.play(moves(), MOVES_A_SECOND, 0.5)
        while not pipe.poll():
            generator.play(moves(), MOVES_A_SECOND, 0.1)
        pipe.recv()
        before, memory, lines = status(server), megabytes(server), server.log.count("\n")
        queued = seconds_queued(server)
        pipe.send("go")
        seen = generator.play(moves(), MOVES_A_SECOND, SECONDS)
        after, queued = status(server), seconds_queued(server) - queued
        rate, sent, returned, amplified = pipe.recv()
        abuser.join()
        grown, lines = megabytes(server), server.log.count("\n") - lines

    core = core_share(before, after)
    confirmation = (seen["confirmation_ms"] or {}).get("p99", float("nan"))
    print(
        f"{kind.__name__:10}{rate:10.0f}{share_on_time(before, after):9.2%}{core:6.0%}"
        f"{queued / seen['seconds']:8.0%}{memory:11.1f}{grown:7.1f}{lines:5}"
        f"{seen['snapshots_received'] / seen['snapshots_expected']:11.1%}{confirmation:8.1f}"
        + f"{sent:12}{returned:10}" * (kind in UNVERIFIED)
        + f"  {amplified} GOT MORE THAN THEY SENT" * bool(amplified)
        + f"  {seen['players_ended']} PLAYERS WERE ENDED" * bool(seen["players_ended"]),
        flush=True,
    )


def seconds_queued(server):
    return int(Path(f"/proc/{server.process.pid}/schedstat").read_text().split()[1]) / 1e9


def share_on_time(before, after):
    counts = lateness_counts(before, after)
    on_time = sum(counts[: after["bucket_bounds"].index(ON_TIME_SECONDS) + 1])
    return on_time / (sum(counts) + after["ticks_skipped"] - before["ticks_skipped"])


if __name__ == "__main__":
    kinds = {kind.__name__: kind for kind in (none, *UNVERIFIED, *CONNECTED)}
    if not kinds.keys() >= set(sys.argv[1:]):
        sys.exit(f"the kinds are: {', '.join(kinds)}")
    os.sched_setaffinity(0, CORES[:-1] or CORES)
    print(HEADING)
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"XDG_STATE_HOME": folder, "XDG_DATA_HOME": folder, "XDG_RUNTIME_DIR": folder}
        for name in sys.argv[1:] or kinds:
            measure(kinds[name])
