"""A real gameserver379 on loopback, for any test that needs one."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.ports import RESERVABLE
from udpgame.storage.folders import state_folder

MAX_WAIT = 30
"""Seconds after which a test stops waiting and fails. One that passes never waits this long."""
DAEMON = "udpgame.cli.gameserver"
NEVER_BUSY = "from udpgame.server.core import Server; Server.report_load = lambda *_: None"
"""A prelude for a server with much to do, which would refuse players whenever the machine is loaded."""
SHORT_BREAKS = """
from udpgame.server import match
match.COUNTDOWN_SECONDS = match.BREAK_SECONDS[match.Phase.WAITING] = 0.05
match.WAIT_SECONDS[match.Phase.WAITING] = 1000
"""
"""A prelude: a round starts as soon as everyone is ready, and no sooner, however slow they are."""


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
def real_server(*flags, size=16, period=0.05, port=0, seed=1, bind="localhost", module=DAEMON, prelude=""):
    """Give 0 as a service's port, as in `"--telnet", 0`. The server cannot outlive this process.

    To restart it on the same port, get the first server's port from `reserve_port`.
    Its files go to the XDG folders, which conftest.py makes private to each test.
    `prelude` is Python that it runs first, since `monkeypatch` cannot reach into another process.
    """
    assert port == 0 or port in RESERVABLE, "another test could take this port; get one from reserve_port()"
    log = state_folder() / f"test-{time.monotonic_ns()}.log"
    arguments = [size, period, port, seed, "--attached", "--log", log, *(["--bind", bind] if bind else [])]
    run_module = f"import runpy; runpy.run_module({module!r}, run_name='__main__')"
    program = ["-c", f"{prelude}\n{run_module}"] if prelude else ["-m", module]
    command = [sys.executable, *program, *map(str, [*arguments, *flags])]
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
