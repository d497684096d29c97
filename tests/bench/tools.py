"""What iperf3, dig and curl report under netsim, beside netsim's own counts: python -m tests.bench.tools

It needs those three programs, and no root. Every server listens on 127.0.0.1. Each row is one run, because
what matters is whether the two counts of that run agree.
"""

import json
import re
import socket
import socketserver
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from pathlib import Path

from netsim import lossy_link
from tests.ports import reserve_port

NETSIM = [sys.executable, "-c", "import sys, netsim.cli; sys.exit(netsim.cli.main())"]
LOOPBACK = "127.0.0.1"
FILE_BYTES = 1_000_000
LONGEST_RUN_SECONDS = 60


class DnsHandler(socketserver.BaseRequestHandler):
    def handle(self):
        query, server = self.request
        server.sendto(query[:2] + b"\x81\x80" + query[4:], self.client_address)  # a reply with no records


class FileHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(bytes(FILE_BYTES))

    def log_message(self, *_):
        pass


@contextmanager
def serving(server_class, handler):
    with server_class((LOOPBACK, 0), handler) as server:
        server.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4 << 20)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_address[1]
        server.shutdown()


def run_behind(link_options, command):
    """Returns the shell command's output, and netsim's summary."""
    with tempfile.NamedTemporaryFile() as summary:
        netsim = [*NETSIM, "exec", *link_options, "--json", "--summary", summary.name]
        result = subprocess.run(
            [*netsim, "--", "sh", "-c", command], capture_output=True, text=True, timeout=LONGEST_RUN_SECONDS
        )
        if result.returncode:
            sys.exit(f"{command} failed:\n{result.stdout}{result.stderr}")
        return result.stdout, json.loads(Path(summary.name).read_text())


def iperf3(link_options, options):
    """Returns its results, and netsim's summary."""
    port = str(reserve_port())
    command = ["iperf3", "--server", "--bind", LOOPBACK, "--port", port, "--forceflush"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            server.stdout.readline()
            output, stats = run_behind(link_options, f"iperf3 -c $NETSIM_HOST -p {port} --json {options}")
        finally:
            server.kill()
    return json.loads(output)["end"], stats


def counts(stats, direction):
    link, overload = stats[direction], stats[direction]["overload"]
    overload_drops = overload["dropped_before_link"] + overload["dropped_after_link"]
    text = f"{direction}: {link['sent']:,} sent, {sum(link['dropped'].values()):,} dropped by the link"
    return f"{text}, {overload_drops:,} by overload{'; it warns' if stats['overloaded'] else ''}"


def iperf3_tcp(link):
    end, stats = iperf3(["--up", link, "--down", "delay 10ms"], "-t 3")
    rate, retransmits = end["sum_received"]["bits_per_second"] / 1e6, end["sum_sent"]["retransmits"]
    return "`iperf3`", link, f"{rate:.1f} Mbit/s, {retransmits:,} retransmitted", counts(stats, "up")


def iperf3_udp(link, rate, size=1400):
    # -w gives the server's socket room, so that what it does not receive was lost on the way.
    room = min(4 << 20, int(Path("/proc/sys/net/core/rmem_max").read_text()))
    end, stats = iperf3(["--up", link], f"-u -t 2 -w {room} -b {rate} -l {size}")
    sent, received = (end[key]["bytes"] // size for key in ("sum_sent", "sum_received"))
    return (
        f"`iperf3 -u -b {rate}`",
        link,
        f"{sent:,} sent, {sent - received:,} not received",
        counts(stats, "up"),
    )


def curl(link):
    with serving(socketserver.TCPServer, FileHandler) as port:
        report = "%{size_download} %{time_connect} %{time_total}"
        command = f"curl -sS --noproxy '*' -o /dev/null -w '{report}' http://$NETSIM_HOST:{port}/"
        output, stats = run_behind(["--link", link], command)
    size, connected, total = map(float, output.split())
    said = f"connected in {connected * 1000:.0f} ms, {size:,.0f} bytes in {total:.2f} s"
    return "`curl`", link, said, f"{counts(stats, 'down')}; {stats['down']['delivered_bytes']:,} bytes"


def dig(link, queries=40):
    with serving(socketserver.UDPServer, DnsHandler) as port:
        command = f"dig @$NETSIM_HOST -p {port} +tries=1 +timeout=1 {'a.test ' * queries}|| true"
        output, stats = run_behind(["--up", link], command)
    answered = len(re.findall("status: NOERROR", output))
    return f"`dig`, {queries} queries", link, f"{answered} answered", counts(stats, "up")


def dig_through_proxy(link, queries=1000):
    with serving(socketserver.UDPServer, DnsHandler) as port, lossy_link((LOOPBACK, port), link) as proxy:
        command = ["dig", f"@{LOOPBACK}", "-p", str(proxy.address[1]), "+tries=1", *["a.test"] * queries]
        output = subprocess.run(command, capture_output=True, text=True, timeout=LONGEST_RUN_SECONDS).stdout
    answered, stats = len(re.findall("status: NOERROR", output)), proxy.stats()
    ours = f"{counts(stats, 'up')}; {stats['clients']['total']:,} clients"
    return f"`dig`, {queries:,} queries, by the proxy", link, f"{answered:,} answered", ours


CASES = [
    (iperf3_tcp, "delay 10ms rate 20mbit loss 0.5%"),
    (iperf3_udp, "loss 10%", "10M"),
    (iperf3_udp, "clean", "500M"),
    (iperf3_udp, "clean", "5G"),
    (curl, "delay 25ms rate 8mbit"),
    (dig, "loss 10%"),
    (dig_through_proxy, "delay 1ms"),
]

if __name__ == "__main__":
    print("| Program | Link | It reports | netsim reports |\n|---|---|---|---|")
    for case, *arguments in CASES:
        print("| {} | `{}` | {} | {} |".format(*case(*arguments)), flush=True)
