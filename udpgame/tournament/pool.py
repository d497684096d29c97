"""The worker processes, as the command's process sees them."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection, wait
from typing import Self

from udpgame.tournament.heat import HeatResult
from udpgame.tournament.plan import Job, Plan
from udpgame.tournament.schedule import Heat
from udpgame.tournament.watchdog import HeatFailed

ENVIRONMENT = {
    "PYTHONHASHSEED": "0",  # Otherwise the order of a set of strings differs from one process to the next.
    "PYTHONUNBUFFERED": "1",  # A heat's process ends without flushing what its bots printed.
    "OMP_NUM_THREADS": "1",  # Every core is busy already, and a library's threads do not survive a fork.
}


class Pool:
    def __init__(self, plan: Plan, size: int) -> None:
        self._plan = plan
        self._size = size
        self._workers: dict[Connection, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for connection, process in self._workers.items():
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)  # The group includes whatever its bots started.
            process.wait()
            connection.close()

    def play(self, jobs: Iterable[Job]) -> Iterator[tuple[Heat, HeatResult]]:
        """The results come in the order in which they are ready."""
        busy: dict[Connection, Heat] = {}
        try:
            for job in jobs:
                if len(busy) == self._size:
                    yield _next_result(busy)
                worker = next((each for each in self._workers if each not in busy), None) or self._start()
                worker.send(job)
                busy[worker] = job.heat
            while busy:
                yield _next_result(busy)
        except (EOFError, ConnectionError):
            raise HeatFailed("a worker process was killed") from None

    def _start(self) -> Connection:
        ours, theirs = Pipe()
        with theirs:
            # -P keeps a bot called random.py, in the current folder, from hiding the standard library's.
            self._workers[ours] = subprocess.Popen(
                [sys.executable, "-P", "-m", "udpgame.tournament.worker", str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env=os.environ | ENVIRONMENT,
                start_new_session=True,
            )
        ours.send(self._plan)
        return ours


def _next_result(busy: dict[Connection, Heat]) -> tuple[Heat, HeatResult]:
    worker = wait(list(busy))[0]
    assert isinstance(worker, Connection)
    heat, result = busy.pop(worker), worker.recv()
    if isinstance(result, HeatFailed):
        raise HeatFailed(f"{result}\nin round {heat.round}")
    return heat, result
