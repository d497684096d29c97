"""Ports for tests that cannot use port 0, because they bind a port twice or must know it in advance.

Port 0 gives an ephemeral port. Once that is closed, the kernel may give it to any socket of another test.
"""

import atexit
import socket
from contextlib import ExitStack, suppress

RESERVABLE = range(20_001, 30_000, 2)
"""These are below the ephemeral ports, which start at 32,768 on Linux and at 49,152 on macOS."""

_locks = ExitStack()
atexit.register(_locks.close)


def reserve_port():
    """A free UDP and TCP port, which no other test is given until this process ends.

    The lock on a port is a socket bound to the port below it, so it holds between processes too.
    """
    for port in RESERVABLE:
        with suppress(OSError), ExitStack() as attempt:
            attempt.enter_context(socket.socket(type=socket.SOCK_DGRAM)).bind(("127.0.0.1", port - 1))
            for kind in (socket.SOCK_DGRAM, socket.SOCK_STREAM):
                with socket.socket(type=kind) as probe:
                    probe.bind(("", port))
            _locks.push(attempt.pop_all())
            return port
    raise OSError(f"no port from {RESERVABLE[0]} to {RESERVABLE[-1]} is free")
