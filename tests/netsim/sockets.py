"""Real sockets and processes for the tests of the proxy and exec."""

import socket
import sys
from pathlib import Path

from tests.real_server import MAX_WAIT

NETSIM = [sys.executable, "-c", "import sys, netsim.cli; sys.exit(netsim.cli.main())"]


def udp(host="127.0.0.1", port=0):
    sock = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, socket.SOCK_DGRAM)
    sock.bind((host, port))
    sock.settimeout(MAX_WAIT)
    return sock


def round_trip(client, server, address, data=b"ping"):
    """Returns where the server saw it come from."""
    client.sendto(data, address)
    received, source = server.recvfrom(65535)
    server.sendto(received[::-1], source)
    answer, origin = client.recvfrom(65535)
    assert (answer, origin[:2]) == (data[::-1], address)
    return source[:2]


def paused(emulator):
    """Within this `with` block the emulator reads and delivers nothing, as if it had no processor."""
    return emulator._scheduler.lock


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True
