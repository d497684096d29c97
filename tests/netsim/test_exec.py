import os
import random
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from netsim.cli import main
from netsim.exec import watchdog
from netsim.exec.namespace import Namespace
from netsim.link.grammar import parse_two_way
from tests.netsim.sockets import MAX_WAIT, NETSIM, has_ended, paused, round_trip, udp
from tests.real_server import eventually


def start(host, link, *command, options=()):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return host.popen(
        [*NETSIM, "exec", "--link", link, *options, "--", *command],
        text=True,
        start_new_session=True,
        **pipes,
    )


def network_of(host):
    return host.call(lambda: (socket.if_nameindex(), Path("/proc/thread-self/net/route").read_text()))


def test_tcp_arrives_whole_over_a_bad_link_though_its_sender_has_ended(host):
    script = (
        "import os, random, socket;"
        "host = socket.create_connection((os.environ['NETSIM_HOST'], 7000));"
        "host.sendall(random.Random(1).randbytes(60000))"
    )
    with host.call(lambda: socket.create_server(("", 7000))) as listener:
        listener.settimeout(MAX_WAIT)
        netsim = start(host, "delay 20ms 5ms loss 5% duplicate 5% corrupt 2%", sys.executable, "-c", script)
        connection, _ = listener.accept()
        connection.settimeout(MAX_WAIT)
        with connection, connection.makefile("rb") as received:
            assert received.read() == random.Random(1).randbytes(60000)
    _, err = netsim.communicate(timeout=MAX_WAIT)
    assert netsim.returncode == 0
    assert re.search(r"dropped +[1-9]", err)


def test_the_program_keeps_its_input_output_and_status_and_nothing_is_left_behind(host):
    before = network_of(host)
    netsim = start(host, "", "sh", "-c", "sleep 600 >&- 2>&- & echo $!; cat; exit 7")
    out, err = netsim.communicate("typed", timeout=MAX_WAIT)
    straggler, echoed = out.split()
    assert (netsim.returncode, echoed) == (7, "typed")
    assert "nothing was sent over the link" in err
    assert has_ended(straggler)
    assert network_of(host) == before


@pytest.mark.parametrize(
    ("stop", "status"), [(signal.SIGTERM, 143), (signal.SIGINT, 130), (signal.SIGKILL, -9)]
)
def test_no_device_or_route_outlives_a_signal(host, stop, status):
    before = network_of(host)
    ignored = signal.signal(signal.SIGINT, signal.default_int_handler)  # as it is in a background job
    with start(host, "", "sh", "-c", "echo ready; exec cat") as netsim:
        signal.signal(signal.SIGINT, ignored)
        netsim.stdout.readline()
        devices, routes = network_of(host)
        assert len(devices) == len(before[0]) + 1 and routes.count("\n") == before[1].count("\n") + 1
        netsim.send_signal(stop)
        assert netsim.wait(MAX_WAIT) == status
        eventually(lambda: network_of(host) == before)


def test_a_missing_program_is_named_and_the_old_capture_is_kept(host, tmp_path):
    (pcap := tmp_path / "old.pcap").write_text("precious")
    netsim = start(host, "", "no-such-program", options=["--pcap", pcap])
    assert "netsim exec: cannot run 'no-such-program'" in netsim.communicate(timeout=MAX_WAIT)[1]
    assert (netsim.returncode, pcap.read_bytes()) == (1, b"precious")


@pytest.mark.usefixtures("host")
def test_from_python_each_direction_has_its_own_link():
    with (
        Namespace(parse_two_way(up="delay 100ms", down="mtu 40")) as namespace,
        udp(namespace.host_address) as server,
        namespace.call(lambda: udp(namespace.address)) as client,
    ):
        began = time.monotonic()
        source = round_trip(client, server, server.getsockname())
        assert time.monotonic() - began >= 0.1
        server.sendto(bytes(13), source)
        eventually(lambda: namespace.down.dropped["mtu"])
    assert (namespace.up.sent, namespace.up.sent_bytes) == (1, 20 + 8 + len("ping"))


@pytest.mark.usefixtures("host")
@pytest.mark.skipif(not os.path.exists("/proc/net/if_inet6"), reason="needs IPv6")
def test_the_kernels_ipv6_packets_do_not_use_up_the_links_random_numbers():
    def send_ipv6():
        with socket.socket(socket.AF_INET6, socket.SOCK_DGRAM) as sender, suppress(OSError):
            return sender.sendto(b"x", ("ff02::1", 9, 0, socket.if_nameindex()[-1][0]))

    with (
        Namespace(parse_two_way()) as namespace,
        udp(namespace.host_address) as server,
        namespace.call(lambda: udp(namespace.address)) as client,
    ):
        eventually(lambda: namespace.call(send_ipv6))  # it fails until the device has its IPv6 address
        round_trip(client, server, server.getsockname())
    assert namespace.up.sent == 1


def test_without_linux_it_says_so(monkeypatch, capsys):
    monkeypatch.setattr(sys, "platform", "darwin")
    assert main(["exec", "--", "true"]) == 1
    assert "need Linux" in capsys.readouterr().err


def test_these_tests_add_no_device_to_the_machines_own_network(host):
    assert any(name.startswith("netsim") for _, name in socket.if_nameindex())
    assert os.readlink("/proc/thread-self/ns/net") != os.readlink(f"/proc/{os.getppid()}/ns/net")


def test_the_calling_thread_stays_on_the_host(host):
    inside = host.call(lambda: os.readlink("/proc/thread-self/ns/net"))
    assert inside != os.readlink("/proc/thread-self/ns/net")
    assert watchdog.processes_in(inside) == []


@pytest.mark.usefixtures("host")
def test_what_the_kernel_drops_before_the_link_is_counted_as_overload():
    with (
        Namespace(parse_two_way("loss 100%")) as namespace,
        namespace.call(lambda: udp(namespace.address)) as client,
        paused(namespace),
    ):
        for _ in range(10_000):
            client.sendto(b"", (namespace.host_address, 9))
    summary = namespace.summarize()
    assert 0 < summary.overload["up"].dropped_before_link == 10_000 - namespace.up.sent
    assert "overloaded" in summary.warning


@pytest.mark.usefixtures("host")
def test_a_wait_to_be_read_counts_as_lateness():
    with Namespace(parse_two_way()) as namespace, udp(namespace.host_address) as server:
        with namespace.call(lambda: udp(namespace.address)) as client, paused(namespace):
            for n in range(30):
                client.sendto(bytes(n), server.getsockname())
            time.sleep(0.03)
        assert [len(server.recv(99)) for _ in range(30)] == list(range(30))
    assert namespace.summarize().overload["up"].late == 30


@pytest.mark.usefixtures("host")
def test_the_capture_holds_what_the_program_sent_and_received(tmp_path):
    import scapy.layers.inet  # noqa: F401 (teaches rdpcap IP)
    from scapy.utils import rdpcap

    with (
        Namespace(parse_two_way("mtu 32"), pcap=tmp_path / "a.pcap") as namespace,
        udp(namespace.host_address) as server,
        namespace.call(lambda: udp(namespace.address)) as client,
    ):
        client.sendto(b"too long", server.getsockname())
        server.sendto(b"too long", client.getsockname())
        round_trip(client, server, server.getsockname())
    seen = [(packet.src, bytes(packet["UDP"].payload)) for packet in rdpcap(str(tmp_path / "a.pcap"))]
    inside, outside = namespace.address, namespace.host_address
    assert seen == [(inside, b"too long"), (inside, b"ping"), (outside, b"gnip")]


def test_a_failed_link_stops_the_program(host):
    command = [*NETSIM, "exec", "--pcap", "/dev/full", "--", "sleep", "600"]
    netsim = host.popen(command, stderr=subprocess.PIPE, text=True)
    assert "No space" in netsim.communicate(timeout=MAX_WAIT)[1]
    assert netsim.returncode == 1
