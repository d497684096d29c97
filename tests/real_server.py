"""A real gameserver379 on loopback, for any test that needs one."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from udpgame.storage.folders import state_folder

MAX_WAIT = 30
"""Seconds after which a test stops waiting and fails. One that passes never waits this long."""
DAEMON = "udpgame.cli.gameserver"


@dataclass
class RealServer:
    process: subprocess.Popen
    port: int
    services: dict[str, int]
    """The TCP ports of telnet, maze, universe and metrics, for those that were asked for."""
    log_file: Path
    host: str = "127.0.0.1"

    @property
    def address(self):
        return self.host, self.port

    @property
    def log(self):
        return self.log_file.read_text()


@contextmanager
def real_server(*flags, size=16, period=0.05, port=0, seed=1, bind="localhost", module=DAEMON):
    """Give 0 as a service's port, as in `"--telnet", 0`. The server cannot outlive this process.

    Its files go to the XDG folders, which conftest.py makes private to each test.
    """
    log = state_folder() / f"test-{time.monotonic_ns()}.log"
    arguments = [size, period, port, seed, "--attached", "--log", log, *(["--bind", bind] if bind else [])]
    command = [sys.executable, "-m", module, *map(str, [*arguments, *flags])]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            announcement = process.stdout.readline()
            assert announcement, "the server did not start; see its standard error"
            serving = json.loads(announcement)
            yield RealServer(process, serving["port"], serving["services"], Path(serving["log_file"]))
        finally:
            process.stdin.close()
            try:
                process.wait(MAX_WAIT)
            finally:
                process.kill()


def eventually(condition):
    """Wait until `condition()` is true, and return it."""
    deadline = time.monotonic() + MAX_WAIT
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.02)
    return result
