"""TCP services run as child processes, so that none can delay a tick or crash the server.

The daemon binds their ports and keeps them open. So a port in use is reported at the start, and peers who
connect while a child restarts wait in the backlog. A child gets `--listen-fd FD` for each socket. It must
exit when its standard input closes, which happens even if the daemon is killed, so it is never orphaned.

The only line on its standard input is the forwarding key, in hex. On a command line, any user could read it.
"""

import os
import socket
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from time import monotonic

from udpgame.daemon.log import log

FIRST_RESTART_SECONDS = 0.25
MAX_RESTART_SECONDS = 30.0
"""The delay before a restart doubles up to this, and is reset once a child has run for this long."""
MAX_LINE_BYTES = 1000


class Child:
    def __init__(
        self, name: str, command: Sequence[str], listeners: Sequence[socket.socket], key: bytes = b""
    ) -> None:
        self.name = name
        self._key = key
        self.port: int = listeners[0].getsockname()[1]
        self._fds = [listener.fileno() for listener in listeners]
        # -P keeps the current folder off the import path.
        self._command = [sys.executable, "-P", "-m", *command, *(f"--listen-fd={fd}" for fd in self._fds)]
        self._process: subprocess.Popen[bytes] | None = None
        self._restarts = 0
        self._stopping = threading.Event()
        self._spawn_lock = threading.Lock()
        self._thread = threading.Thread(target=self._supervise, name=name, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def describe(self) -> dict[str, int | None]:
        pid = process.pid if (process := self._process) else None
        return {"port": self.port, "pid": pid, "restarts": self._restarts}

    def stop(self) -> None:
        with self._spawn_lock:
            self._stopping.set()
            if (process := self._process) and process.stdin:
                process.stdin.close()

    def reap(self, timeout: float) -> None:
        self._thread.join(timeout)
        if process := self._process:
            log.warning("%s did not stop in time, and is killed", self.name)
            process.kill()

    def _supervise(self) -> None:
        wait = FIRST_RESTART_SECONDS
        while True:
            started = monotonic()
            try:
                outcome = f"ended with status {self._run_once()}"
            except OSError as error:
                outcome = f"could not be started: {error}"
            if self._stopping.is_set():
                return
            if monotonic() - started > MAX_RESTART_SECONDS:
                wait = FIRST_RESTART_SECONDS
            log.error("%s %s; restarting it in %g s", self.name, outcome, wait)
            if self._stopping.wait(wait):
                return
            wait = min(2 * wait, MAX_RESTART_SECONDS)
            self._restarts += 1

    def _run_once(self) -> int:
        with self._spawn_lock:
            if self._stopping.is_set():
                return 0
            process = self._process = subprocess.Popen(
                self._command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=self._fds,
                start_new_session=True,  # Ctrl-C must not end it before its peers have their scores.
            )
            assert process.stdin
            with suppress(BrokenPipeError):  # It has died already, and will be restarted.
                os.write(process.stdin.fileno(), f"{self._key.hex()}\n".encode())
        with process:
            assert process.stdout
            while line := process.stdout.readline(MAX_LINE_BYTES):
                log.info(f"{self.name}: %s", line.decode(errors="replace").rstrip())
        self._process = None
        return process.returncode
