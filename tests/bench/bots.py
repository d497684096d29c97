"""`udpgame bots --count 1000` against a real server, stopped with Ctrl-C. Linux only: it reads /proc.

python -m tests.bench.bots [CHECKOUT ...]

Each CHECKOUT is the folder of another version, which is measured beside this one.
"""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median

from tests.checkout import ROOT

COUNT, SECONDS, RUNS = 1000, 25, 3
BOARD_SIZE, PERIOD = 64, 0.2
"""All fit in one room, which makes the snapshots as large as they can be."""
LONGEST_STOP_SECONDS = 10
"""Bots that have not stopped by then are killed."""


@contextmanager
def command(checkout, *arguments, **options):
    line = [sys.executable, "-P", ROOT / "tests/releases/launch.py", checkout, *map(str, arguments)]
    with subprocess.Popen(line, env=os.environ | {"PYTHONPATH": str(checkout)}, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def megabytes(process):
    return int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def allow_interrupt():
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # A background job inherits an ignored SIGINT.


def measure(checkout=ROOT, size=BOARD_SIZE, period=PERIOD, seconds=SECONDS):
    """One run of that checkout's server and bots. They fill as many rooms as they need."""
    serve = ("gameserver379", size, period, 0, 1, "--attached", "--bind", "127.0.0.1")
    with (
        command(checkout, *serve, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server,
        tempfile.TemporaryFile("w+") as output,
    ):
        port = json.loads(server.stdout.readline())["port"]
        play = ("udpgame", "bots", "127.0.0.1", port, "--count", COUNT, "--game", "grid")
        with command(checkout, *play, stdout=output, preexec_fn=allow_interrupt) as bots:
            time.sleep(seconds / 2)
            halfway = megabytes(bots)
            time.sleep(seconds / 2)
            at_end, interrupted = megabytes(bots), time.monotonic()
            failed = bots.poll() is not None
            bots.send_signal(signal.SIGINT)
            with suppress(subprocess.TimeoutExpired):
                bots.wait(LONGEST_STOP_SECONDS)
            stop_seconds = time.monotonic() - interrupted
        with command(checkout, "udpgame", "status", port, "--json", stdout=subprocess.PIPE) as query:
            status = json.load(query.stdout)
        output.seek(0)
        joined = set(re.findall(r"(bot-\d+): joined", output.read()))
    return {
        "joined": len(joined),
        "failed": failed,
        "halfway": halfway,
        "at_end": at_end,
        "evicted": status["evictions"],
        "left_behind": status["players"],
        "stop_seconds": stop_seconds,
    }


def bots(*other_checkouts):
    print(f"{COUNT} grid bots at period {PERIOD} s. Each figure is the median of {RUNS} runs of {SECONDS} s.")
    print("joined  MB halfway  MB at the end  evicted  left behind  s to stop  checkout")
    for checkout in (ROOT, *(Path(other).resolve() for other in other_checkouts)):
        runs = [measure(checkout) for _ in range(RUNS)]
        row = {key: median(run[key] for run in runs) for key in runs[0]}
        print(
            f"{row['joined']:6}  {row['halfway']:10.0f}  {row['at_end']:13.0f}  {row['evicted']:7}"
            f"  {row['left_behind']:11}  {row['stop_seconds']:9.1f}  {checkout}"
            + "  (killed: it did not stop)" * (row["stop_seconds"] >= LONGEST_STOP_SECONDS)
            + "  (a run ended early, with an error)" * any(run["failed"] for run in runs),
            flush=True,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"XDG_STATE_HOME": folder, "XDG_DATA_HOME": folder, "XDG_RUNTIME_DIR": folder}
        bots(*sys.argv[1:])
