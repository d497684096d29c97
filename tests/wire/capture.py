"""The real client's traffic with the real server, as `netsim proxy --pcap` records it."""

import json
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from scapy.layers.inet import UDP
from scapy.utils import rdpcap

from tests.real_server import MAX_WAIT

COMMANDS = Path(sys.executable).parent


@contextmanager
def capturing(server, file):
    """Give the port of a proxy that stands before the server."""
    command = [COMMANDS / "netsim", "proxy", "--listen", "0", "--to", f"{server.host}:{server.port}"]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen([*command, "--pcap", file], text=True, **pipes) as proxy:
        try:
            yield int(re.search(r"127\.0\.0\.1:(\d+)", proxy.stdout.readline())[1])
            proxy.send_signal(signal.SIGINT)
            proxy.communicate(timeout=MAX_WAIT)
        finally:
            proxy.kill()


def play(port, actions, *flags):
    """Run gameclient379, and return the events that it prints."""
    command = [COMMANDS / "gameclient379", "127.0.0.1", str(port), "--display", "json", "--lockstep", *flags]
    client = subprocess.run(command, input=actions, capture_output=True, text=True, timeout=MAX_WAIT)
    assert client.returncode == 0, client.stderr
    return [json.loads(line) for line in client.stdout.splitlines()]


def datagrams(file, port):
    """Each that came from or went to this port, as (it came from it, its bytes)."""
    packets = [packet[UDP] for packet in rdpcap(str(file))]
    return [(udp.sport == port, udp.original[8:]) for udp in packets if port in (udp.sport, udp.dport)]
