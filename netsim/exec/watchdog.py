"""A process that stops every other in its network namespace, once its standard input closes.

netsim holds the other end of that pipe, so this happens however netsim ends, even by `kill -9`.
It runs as a script, and imports only the standard library so that it starts quickly.
"""

import os
import signal
import sys
import time
from contextlib import suppress

_GRACE_SECONDS = 2.0
_POLL_SECONDS = 0.02


def processes_in(namespace: str) -> list[int]:
    """`namespace` is as /proc/PID/ns/net names it. The calling process is left out."""

    def is_inside(pid: str) -> bool:
        try:
            return os.readlink(f"/proc/{pid}/ns/net") == namespace
        except OSError:  # it has just ended, or is not ours to see
            return False

    pids = (int(pid) for pid in os.listdir("/proc") if pid.isdecimal() and is_inside(pid))
    return [pid for pid in pids if pid != os.getpid()]


def _stop_processes(namespace: str) -> None:
    for stop in signal.SIGTERM, signal.SIGKILL:
        deadline, signalled = time.monotonic() + _GRACE_SECONDS, set[int]()
        while time.monotonic() < deadline:
            if not (remaining := set(processes_in(namespace))):
                return
            for pid in remaining - signalled:
                with suppress(ProcessLookupError):
                    os.kill(pid, stop)
            signalled |= remaining
            time.sleep(_POLL_SECONDS)


if __name__ == "__main__":
    # Run anywhere else, this would stop the user's own processes. So netsim names the namespace that it made.
    if sys.argv[1:] != [os.readlink("/proc/self/ns/net")]:
        sys.exit("only `netsim exec` runs this")
    sys.stdin.buffer.read()
    _stop_processes(sys.argv[1])
