"""A daemon's start, its cost while idle, and its slowest stop: `python -m tests.bench.daemon`."""

import os
import re
import signal
import statistics
import subprocess
import tempfile
import time

from tests.checkout import command_path
from tests.daemon.players import Player, status_of
from udpgame.daemon.pidfile import default_pid_file, running_pid

STARTS = 5
IDLE_SECONDS = 10


def start():
    command = [command_path("gameserver379"), "16", "0.2", "0", "1", "--bind", "localhost"]
    return int(re.search(r"port (\d+)", subprocess.check_output(command, text=True))[1])


def stop(port):
    os.kill(running_pid(default_pid_file(port)), signal.SIGTERM)
    while running_pid(default_pid_file(port)):
        time.sleep(0.005)


def timed(action, *arguments):
    started = time.monotonic()
    return action(*arguments), time.monotonic() - started


def main():
    starts = []
    for _ in range(STARTS):
        port, seconds = timed(start)
        starts.append(seconds)
        stop(port)
    print(f"serving after     {statistics.median(starts):.2f} s (median of {STARTS})")

    port = start()
    try:
        before = status_of(port)
        time.sleep(IDLE_SECONDS)
        after = status_of(port)
        print(
            f"idle CPU          {(after['cpu_seconds'] - before['cpu_seconds']) / IDLE_SECONDS:.3%} of a core"
        )
        print(f"idle memory       {after['peak_memory_bytes'] / 1e6:.0f} MB at its peak")
        Player(port)
    finally:
        print(f"stopped after     {timed(stop, port)[1]:.2f} s, with a client that never answers")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(XDG_STATE_HOME=folder, XDG_DATA_HOME=folder)
        main()
