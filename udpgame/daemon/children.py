"""TCP services run as child processes, so that none can delay a tick or bring the server down.

The server binds their ports and keeps them, so a taken port is reported at the start, and a restart
refuses nobody. Each child is given `--listen-fd FD` for each socket. It must exit when its standard
input closes: the kernel closes that even after kill -9, so no child is ever orphaned.
"""

import resource
import socket
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from time import monotonic

from udpgame.daemon.log import log

FIRST_RESTART_SECONDS = 0.25
LONGEST_RESTART_SECONDS = 30.0
"""The wait doubles up to this, and starts over once a child has lived this long."""
LONGEST_LINE_BYTES = 1000


class Child:
    def __init__(self, name: str, command: Sequence[str], listeners: Sequence[socket.socket]) -> None:
        self.name = name
        self.port: int = listeners[0].getsockname()[1]
        self._fds = [listener.fileno() for listener in listeners]
        # -P keeps the current folder off the import path.
        self._command = [sys.executable, "-P", "-m", *command, *(f"--listen-fd={fd}" for fd in self._fds)]
        self._process: subprocess.Popen[bytes] | None = None
        self._restarts = 0
        self._dismissed = threading.Event()
        self._spawning = threading.Lock()
        self._thread = threading.Thread(target=self._supervise, name=name, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def describe(self) -> dict[str, int | None]:
        pid = process.pid if (process := self._process) else None
        return {"port": self.port, "pid": pid, "restarts": self._restarts}

    def dismiss(self) -> None:
        with self._spawning:
            self._dismissed.set()
            if (process := self._process) and process.stdin:
                process.stdin.close()

    def reap(self, patience: float) -> None:
        self._thread.join(patience)
        if process := self._process:
            log.warning("%s did not stop in time, and is killed", self.name)
            process.kill()

    def _supervise(self) -> None:
        wait = FIRST_RESTART_SECONDS
        while True:
            started = monotonic()
            try:
                ending = f"ended with status {self._run_once()}"
            except OSError as error:
                ending = f"could not be started: {error}"
            if self._dismissed.is_set():
                return
            if monotonic() - started > LONGEST_RESTART_SECONDS:
                wait = FIRST_RESTART_SECONDS
            log.error("%s %s; restarting it in %g s", self.name, ending, wait)
            if self._dismissed.wait(wait):
                return
            wait = min(2 * wait, LONGEST_RESTART_SECONDS)
            self._restarts += 1

    def _run_once(self) -> int:
        with self._spawning:
            if self._dismissed.is_set():
                return 0
            process = self._process = subprocess.Popen(
                self._command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=self._fds,
                start_new_session=True,  # Ctrl-C must not end it before it has passed on the scores.
            )
        with process:
            assert process.stdout
            while line := process.stdout.readline(LONGEST_LINE_BYTES):
                log.info(f"{self.name}: %s", line.decode(errors="replace").rstrip())
        self._process = None
        return process.returncode


def raise_descriptor_limit() -> None:
    """For children to inherit: each of their peers takes two, and the usual limit is 1,024."""
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
