import itertools
import os
import re
import shutil
import subprocess
import sys
import time
import tomllib
from contextlib import ExitStack

import pytest

from netsim import Link, LinkError, Proxy, lossy_link, parse_link
from netsim.link.grammar import parse_two_way
from netsim.proxy import relay
from netsim.realtime import sockets, summary
from tests.checkout import ROOT
from tests.netsim.sockets import paused, round_trip, udp
from tests.real_server import eventually

pytestmark = pytest.mark.filterwarnings("ignore::netsim.OverloadWarning")  # the machine may be busy


@pytest.fixture
def server():
    with udp() as server:
        yield server


@pytest.fixture
def client():
    with udp() as client:
        yield client


def open_files():
    return len(os.listdir("/dev/fd"))


@pytest.mark.parametrize("size", [0, 1, 9000])
def test_datagrams_cross_both_ways_unchanged(client, server, size):
    with lossy_link(server.getsockname()) as proxy:
        assert proxy.address[0] == "127.0.0.1"
        round_trip(client, server, proxy.address, os.urandom(size))
    assert proxy.up.delivered_bytes == proxy.down.delivered_bytes == size


def test_each_client_has_its_own_socket_and_its_own_link(client, server):
    with lossy_link(server.getsockname()) as proxy, udp() as other:
        first, second, again = (round_trip(peer, server, proxy.address) for peer in (client, other, client))
        assert first == again != second
        proxy.set_link(up="rate 8bit limit 1")
        for peer in client, client, other:
            peer.sendto(bytes(100), proxy.address)
        eventually(lambda: proxy.up.sent == 3)
    assert proxy.up.dropped["queue"] == 1


def test_the_proxy_loses_exactly_what_the_model_predicts(client, server):
    datagrams = [bytes([n]) for n in range(100)]
    model = Link(parse_link("loss 30%"), 7, "client 1 up")
    survivors = [data for data in datagrams if not model.send(data, 0)[0].drop]
    with lossy_link(server.getsockname(), "loss 30%", seed=7) as proxy:
        for data in datagrams:
            client.sendto(data, proxy.address)
        assert [server.recv(9) for _ in survivors] == survivors
        eventually(lambda: proxy.up.sent == 100)
    assert proxy.up == model.counters


def test_a_delay_holds_datagrams_back_in_order_and_drops_none(client, server):
    datagrams = [bytes([n]) for n in range(100)]
    with lossy_link(server.getsockname(), up="delay 200ms limit 1") as proxy:
        start = time.monotonic()
        for data in datagrams:
            client.sendto(data, proxy.address)
        assert [server.recv(9) for _ in datagrams] == datagrams
        assert time.monotonic() - start >= 0.2


def test_only_the_named_direction_is_impaired(client, server):
    with lossy_link(server.getsockname(), down="loss 100%") as proxy:
        client.sendto(b"up", proxy.address)
        server.sendto(*server.recvfrom(9))
        eventually(lambda: proxy.down.sent)
    assert (proxy.up.delivered, proxy.down.delivered) == (1, 0)
    assert "up   (client to server): clean" in proxy.summary()
    assert "down (server to client): loss 100%" in proxy.summary()


def test_a_new_link_reaches_existing_clients_and_a_bad_one_changes_nothing(client, server):
    with lossy_link(server.getsockname(), "loss 100%") as proxy:
        client.sendto(b"lost", proxy.address)
        eventually(lambda: proxy.up.sent)
        proxy.set_link("clean")
        with pytest.raises(LinkError):
            proxy.set_link(up="loss 100%", down="delay 5")
        round_trip(client, server, proxy.address)
    assert re.search(r"earlier, up .*: loss 100%\n  sent +1 ", proxy.summary())


def test_an_idle_client_frees_its_socket_and_its_place(client, server):
    with Proxy(server.getsockname(), parse_two_way(), idle=0.5, max_clients=1) as proxy, udp() as other:
        before = open_files()
        client.sendto(b"", proxy.address)
        server.recv(9)
        eventually(lambda: "clients: 0 now, 1 in all" in proxy.summary())
        assert open_files() <= before
        other.sendto(b"next", proxy.address)
        assert server.recv(9) == b"next"


def test_a_client_is_not_idle_while_its_datagram_is_on_the_way(client, server):
    with Proxy(server.getsockname(), parse_two_way(up="delay 1.2s"), idle=0.01) as proxy:
        client.sendto(b"slow", proxy.address)
        assert server.recv(9) == b"slow"


def test_clients_past_the_cap_are_turned_away_and_counted(client, server):
    with Proxy(server.getsockname(), parse_two_way(), max_clients=1) as proxy, udp() as other:
        round_trip(client, server, proxy.address)
        other.sendto(b"unwelcome", proxy.address)
        round_trip(client, server, proxy.address)
    assert "1 x turned away" in proxy.summary()


@pytest.mark.parametrize(("shared", "dropped"), [(False, 0), (True, 2)])
def test_shared_clients_wait_in_one_queue(server, shared, dropped):
    with lossy_link(server.getsockname(), "rate 8bit limit 1", shared=shared) as proxy, ExitStack() as stack:
        for _ in range(3):
            stack.enter_context(udp()).sendto(bytes(100), proxy.address)
    assert (proxy.up.sent, proxy.up.dropped["queue"]) == (3, dropped)


@pytest.mark.parametrize(("shared", "dropped"), [(False, 1), (True, 0)])
def test_a_shared_outage_counts_from_the_start_of_the_run(client, server, shared, dropped):
    with lossy_link(server.getsockname(), "outage 0 50ms", shared=shared) as proxy:
        time.sleep(0.05)
        client.sendto(b"", proxy.address)
    assert (proxy.up.sent, proxy.up.dropped["outage"]) == (1, dropped)


def test_a_schedule_counts_from_the_start_of_the_run_even_for_a_later_client(client, server, tmp_path):
    (schedule := tmp_path / "schedule").write_text("50ms up loss 100%\n600s clean\n")
    with lossy_link(server.getsockname(), schedule=schedule) as proxy:
        time.sleep(0.05)
        client.sendto(b"", proxy.address)
    assert proxy.up.dropped["loss"] == 1


def test_a_faster_link_speeds_up_the_queue_and_keeps_its_order(client, server):
    with lossy_link(server.getsockname(), "rate 8bit") as proxy:
        for n in range(5):
            client.sendto(bytes([n]) * 1000, proxy.address)
        eventually(lambda: proxy.up.sent == 5)
        proxy.set_link("rate 100mbit")
        client.sendto(bytes([5]), proxy.address)
        assert [server.recv(1)[0] for _ in range(6)] == list(range(6))


def test_a_burst_of_short_lived_clients_all_get_through_despite_a_low_limit_on_files(server):
    script = (
        "import resource, sys, netsim; limit = resource.RLIMIT_NOFILE;"
        "resource.setrlimit(limit, (64, resource.getrlimit(limit)[1]));"
        f"proxy = netsim.lossy_link({server.getsockname()}, down='delay 600s').__enter__();"
        "print(proxy.address[1], flush=True); sys.stdin.read(); print(proxy.down.sent)"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as proxy:
        address = "127.0.0.1", int(proxy.stdout.readline())
        for n in range(1001):
            with udp() as client:
                client.sendto(n.to_bytes(2), address)
            data, source = server.recvfrom(9)
            assert data == n.to_bytes(2)
            server.sendto(data, source)  # the reply is still on its way, so the client cannot be forgotten
        assert int(proxy.communicate()[0]) >= 999


def test_datagrams_that_arrive_while_new_clients_are_set_up_do_not_overflow_the_socket(server, monkeypatch):
    def slow_setup(family):
        for sender in itertools.islice(waiting, 5):
            sender.sendto(bytes(1000), proxy.address)
        return sockets.udp_socket(family)

    monkeypatch.setattr(sockets, "_RECEIVE_BUFFER_BYTES", 16_000)  # room for about a dozen
    monkeypatch.setattr(relay, "udp_socket", slow_setup)
    with ExitStack() as stack, lossy_link(server.getsockname(), "loss 100%") as proxy:
        waiting = iter([stack.enter_context(udp()) for _ in range(100)])
        next(waiting).sendto(b"", proxy.address)
        eventually(lambda: proxy.up.sent + proxy.stats()["up"]["overload"]["dropped_before_link"] == 100)
    assert proxy.up.sent == 100


def test_when_the_table_is_full_the_quietest_client_makes_way(client, server, monkeypatch):
    monkeypatch.setattr(relay, "MOST_CLIENTS", 3)
    with lossy_link(server.getsockname()) as proxy, ExitStack() as stack:
        sources = set()
        for _ in range(10):
            sources.add(round_trip(client, server, proxy.address))
            round_trip(stack.enter_context(udp()), server, proxy.address)
    assert len(sources) == 1
    assert proxy.stats()["clients"] == {"now": 3, "total": 11}


def test_a_client_with_a_datagram_on_the_way_never_makes_way(client, server, monkeypatch):
    monkeypatch.setattr(relay, "MOST_CLIENTS", 1)
    with lossy_link(server.getsockname(), "delay 600s") as proxy, udp() as other:
        for peer in client, other:
            peer.sendto(b"", proxy.address)
    assert "1 x turned away" in proxy.summary()


@pytest.mark.parametrize("host", ["127.0.0.1", "::1"])
@pytest.mark.parametrize("sizes", [[300] * 70, [0] * 70, [1400] * 50, range(70), [9] * 69 + [8]])
def test_batches_keep_each_datagram_whole_and_in_order(host, sizes):
    datagrams = [os.urandom(size) for size in sizes]
    try:
        udp(host).close()
    except OSError:
        pytest.skip(f"no {host} here")
    with (
        udp(host) as client,
        udp(host) as server,
        Proxy(server.getsockname()[:2], parse_two_way(), listen=(host, 0)) as proxy,
    ):
        upstream = round_trip(client, server, proxy.address)
        for sender, address, receiver in (client, proxy.address, server), (server, upstream, client):
            with paused(proxy._emulator):
                for data in datagrams:
                    sender.sendto(data, address)
            assert [receiver.recv(2000) for _ in datagrams] == datagrams


def test_without_linuxs_system_calls_it_still_relays(client, server, monkeypatch):
    for module in sockets, summary:
        monkeypatch.setattr(module, "LINUX", False)
    with lossy_link(server.getsockname()) as proxy:
        round_trip(client, server, proxy.address)
    assert proxy.stats()["up"]["overload"]["dropped_before_link"] is None
    assert "does not say what it dropped" in proxy.summary()


def test_a_server_that_is_not_there_is_reported_and_may_come_later(client):
    with udp() as server:
        server.connect(client.getsockname())  # it keeps its port, but the proxy now finds that closed
        with lossy_link(server.getsockname()) as proxy:
            client.sendto(b"early", proxy.address)
            eventually(lambda: "is it listening at 127.0.0.1:" in proxy.summary())
            (upstream,) = (peer.upstream.getsockname() for peer in proxy._emulator._relay.clients.values())
            server.connect(upstream)
            round_trip(client, server, proxy.address)


def test_nothing_stays_open_after_an_end_or_a_failed_start(client, server, tmp_path):
    before = open_files()
    with lossy_link(server.getsockname(), pcap=tmp_path / "a.pcap") as proxy:
        round_trip(client, server, proxy.address)
    with pytest.raises(OSError, match="cannot write"), lossy_link(server.getsockname(), pcap=tmp_path):
        pass
    assert open_files() <= before


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_stops_the_proxy_and_is_raised(server):
    with (
        pytest.raises(OSError, match="No space"),
        lossy_link(server.getsockname(), pcap="/dev/full") as proxy,
    ):
        eventually(lambda: not proxy.running)


@pytest.fixture(params=["127.0.0.1", "::1"])
def capture(request, tmp_path):
    """A capture, and the (source port, destination port, payload) that it should hold."""
    host, path = request.param, tmp_path / "link.pcap"
    try:
        udp(host).close()
    except OSError:
        pytest.skip(f"no {host} here")
    with (
        udp(host) as client,
        udp(host) as server,
        Proxy(server.getsockname()[:2], parse_two_way("mtu 3"), listen=(host, 0), pcap=path) as proxy,
    ):
        client.sendto(b"too long", proxy.address)
        eventually(lambda: proxy.up.sent)
        upstream = round_trip(client, server, proxy.address, b"abc")[1]
        near, front, far = client.getsockname()[1], proxy.address[1], server.getsockname()[1]
    there = [(near, front, b"too long"), (near, front, b"abc"), (upstream, far, b"abc")]
    return path, [*there, (far, upstream, b"cba"), (front, near, b"cba")]


def test_scapy_reads_both_sides_of_the_link_from_the_capture(capture):
    import scapy.layers.inet6  # noqa: F401 (teaches rdpcap both versions of IP)
    from scapy.utils import rdpcap

    path, expected = capture
    packets = rdpcap(str(path))
    assert [(packet.sport, packet.dport, bytes(packet["UDP"].payload)) for packet in packets] == expected
    assert abs(packets[0].time - time.time()) < 600


@pytest.mark.skipif(not shutil.which("tshark"), reason="needs tshark")
def test_tshark_opens_the_capture_and_finds_its_checksums_good(capture):
    path, expected = capture
    checks = ["-o", "udp.check_checksum:TRUE", "-o", "ip.check_checksum:TRUE"]
    good = "udp.checksum.status == 1 && (ipv6 || ip.checksum.status == 1)"
    command = ["tshark", "-n", "-r", path, *checks, "-Y", good, "-T", "fields", "-e", "udp.payload"]
    assert subprocess.check_output(command, text=True).split() == [data.hex() for _, _, data in expected]


@pytest.mark.parametrize("page", ["links.md", "proxy.md"])
def test_the_manuals_examples_pass_in_a_suite_of_their_own(tmp_path, page):
    manual = (ROOT / "docs" / page).read_text(encoding="utf-8")
    examples = "\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL))
    (tmp_path / "test_example.py").write_text(examples)
    # Only the plugin that the package declares is loaded, because the others are slow to start.
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    command = [sys.executable, "-m", "pytest", "-q", "-p", project["entry-points"]["pytest11"]["netsim"]]
    environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert result.returncode == 0 and f"{examples.count('def test_')} passed" in result.stdout, result.stdout


@pytest.mark.parametrize(
    ("call", "error", "said"),
    [
        (lambda: lossy_link("127.0.0.1:9000"), TypeError, "is a pair"),
        (lambda: lossy_link(9000), TypeError, "is a pair"),
        (lambda: lossy_link(("127.0.0.1", 0)), ValueError, "port 0"),
        (lambda: lossy_link(("127.0.0.1", 65_537)), ValueError, "port 65537"),
        (lambda: lossy_link(("127.0.0.1", 9000), parse_link("3g")), TypeError, "a link is text"),
        (lambda: lossy_link(("127.0.0.1", 9000), "3g down 4g"), LinkError, "is a direction"),
        (lambda: Link("3g"), TypeError, "parse_link"),
    ],
)
def test_a_wrong_argument_is_explained_before_anything_starts(call, error, said):
    with pytest.raises(error, match=said):
        call()
