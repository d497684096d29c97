"""Whatever netsim loses or delays by its own fault is counted, apart from the link's doing."""

import sys
import time
import warnings

import pytest

from netsim import OverloadWarning, lossy_link
from netsim.link.memory import MemoryLimit
from netsim.realtime import link_set
from netsim.realtime.overload import Overload
from tests.netsim.sockets import paused, round_trip, udp
from tests.real_server import eventually

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux reports drops and arrival times")
MORE_THAN_A_BUFFER = [bytes(60_000)] * 300


@pytest.mark.parametrize("direction", ["up", "down"])
def test_every_datagram_is_either_given_to_the_link_or_counted_as_overload(direction):
    with (
        pytest.warns(OverloadWarning, match=rf"{direction}: [1-9]\d* dropped"),
        udp() as client,
        udp() as server,
        lossy_link(server.getsockname()) as proxy,
    ):
        upstream = round_trip(client, server, proxy.address)
        proxy.set_link("loss 100%")
        sender, address = (client, proxy.address) if direction == "up" else (server, upstream)
        with paused(proxy._emulator):
            for data in MORE_THAN_A_BUFFER:
                sender.sendto(data, address)
    stats = proxy.stats()
    counts, other = stats[direction], stats["down" if direction == "up" else "up"]
    assert counts["sent"] + counts["overload"]["dropped_before_link"] == len(MORE_THAN_A_BUFFER)
    assert counts["dropped"]["loss"] == counts["sent"]
    assert stats["overloaded"] and other["overload"]["dropped_before_link"] == 0
    assert "warning: netsim is overloaded" in proxy.summary()


def test_a_wait_to_be_read_counts_as_lateness():
    with (
        pytest.warns(OverloadWarning, match="0 dropped, 30 over 10 ms late"),
        udp() as client,
        udp() as server,
        lossy_link(server.getsockname()) as proxy,
    ):
        eventually(lambda: kernel_stamps_arrivals(client, server, proxy))
        proxy._emulator._links.overload["up"].late = 0
        with paused(proxy._emulator):
            for _ in range(30):
                client.sendto(b"", proxy.address)
            time.sleep(0.03)
    assert proxy.stats()["up"]["overload"]["worst_lateness_ms"] >= 30


def kernel_stamps_arrivals(client, server, proxy):
    """Linux turns its timestamps on a moment after the first socket asks for them."""
    with paused(proxy._emulator):
        client.sendto(b"", proxy.address)
        time.sleep(0.02)
    server.recv(1)
    return proxy.stats()["up"]["overload"]["late"]


def test_a_links_own_loss_and_delay_are_no_overload():
    with (
        warnings.catch_warnings(action="error"),
        udp() as client,
        udp() as server,
        lossy_link(server.getsockname(), "delay 600s loss 50% rate 8kbit limit 5") as proxy,
    ):
        for _ in range(100):
            client.sendto(bytes(100), proxy.address)
    assert proxy.up.sent == 100 and proxy.up.dropped["queue"] and not proxy.stats()["overloaded"]


def test_all_clients_share_one_bound_on_memory_and_reaching_it_is_overload(monkeypatch):
    monkeypatch.setattr(link_set, "MemoryLimit", lambda: MemoryLimit(1500))
    with (
        pytest.warns(OverloadWarning, match="1 dropped because"),
        udp() as first,
        udp() as second,
        udp() as server,
        lossy_link(server.getsockname(), "delay 600s") as proxy,
    ):
        for client in first, second:
            client.sendto(bytes(1000), proxy.address)
    assert proxy.stats()["up"]["dropped"]["memory"] == 1


@pytest.mark.parametrize(
    ("overload", "delivered", "warns"),
    [
        (Overload(dropped_before_link=1), 10**6, True),
        (Overload(dropped_after_link=1), 10**6, True),
        (Overload(late=19), 19, False),
        (Overload(late=20), 2000, True),
        (Overload(late=20), 2001, False),
    ],
)
def test_any_drop_earns_a_warning_and_a_few_late_datagrams_do_not(overload, delivered, warns):
    assert overload.is_significant(delivered) == warns
