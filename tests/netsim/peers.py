"""Real sockets and processes for the tests of netsim's fronts."""

import socket
import sys

from tests.real_server import PATIENCE

NETSIM = [sys.executable, "-c", "import sys, netsim.cli; sys.exit(netsim.cli.main())"]


def udp(host="127.0.0.1"):
    peer = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, socket.SOCK_DGRAM)
    peer.bind((host, 0))
    peer.settimeout(PATIENCE)
    return peer


def round_trip(client, server, address, data=b"ping"):
    """Returns where the server saw it come from."""
    client.sendto(data, address)
    heard, source = server.recvfrom(65535)
    server.sendto(heard[::-1], source)
    answer, origin = client.recvfrom(65535)
    assert (answer, origin[:2]) == (data[::-1], address)
    return source[:2]
