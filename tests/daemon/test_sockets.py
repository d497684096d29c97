"""The daemon's sockets and its loop, with the faults that UDP servers commonly have."""

import errno
import socket
import sys
from itertools import count

import pytest

from tests.daemon.players import Player, status_of
from tests.real_server import real_server
from udpgame.daemon import loop, sockets
from udpgame.daemon.config import StartError
from udpgame.daemon.stats import Histogram
from udpgame.protocol import handshake
from udpgame.protocol.wire import MAX_DATAGRAM
from udpgame.server.core import Server
from udpgame.server.settings import Settings

HELLO = handshake.Hello(bytes(16)).encode()


@pytest.fixture
def bound():
    """One UDP socket on loopback, as the server binds it."""
    (sock,) = sockets.bind_udp("127.0.0.1", 0, "", also_loopback=False)
    with sock:
        yield sock


def has_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


@pytest.mark.skipif(sys.platform != "linux" or not has_ipv6(), reason="needs all of 127/8, and ::1")
def test_both_families_are_served_and_replies_come_from_the_address_that_was_asked():
    with real_server(bind=None) as server:
        for host in ("127.0.0.1", "127.0.0.2", "127.9.9.9", "::1"):
            player = Player(server.port, host)
            player.act()
            assert player.leave().reason == "left"


def test_a_dead_client_and_oversize_datagrams_disturb_nobody_and_a_rejoined_player_can_move():
    with real_server() as server:
        dead, player = Player(server.port), Player(server.port, name="ann")
        dead.sock.close()  # Each snapshot now draws a port-unreachable error.
        # Cut to the limit, this would be a whole and valid HELLO.
        padded = handshake.tagged(handshake.untagged(HELLO).ljust(MAX_DATAGRAM - 8, b"\0"))
        for datagram in (padded + b"x", padded + bytes(8000), b""):
            player.sock.send(datagram)
        for _ in range(5):
            player.act()
        assert status_of(server.port)["rejections"]["size"] == 2
        player.leave()

        Player(server.port, name="ann").act()


def test_a_second_socket_cannot_share_the_port(bound):
    with pytest.raises(StartError, match=r"UDP port \d+ is already in use; the advice"):
        sockets.bind_udp("127.0.0.1", bound.getsockname()[1], "the advice", also_loopback=False)
    with socket.socket(type=socket.SOCK_DGRAM) as second, pytest.raises(OSError, match="in use"):
        second.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        second.bind(bound.getsockname())


def test_a_host_without_ipv6_is_served_over_ipv4(monkeypatch):
    real = socket.socket

    def ipv4_only(family, kind):
        if family == socket.AF_INET6:
            raise OSError(errno.EAFNOSUPPORT, "not supported")
        return real(family, kind)

    monkeypatch.setattr(socket, "socket", ipv4_only)
    (sock,) = sockets.bind_udp("localhost", 0, "", also_loopback=False)
    with sock:
        assert sock.getsockname()[0] == "127.0.0.1"


class Scripted:
    """A socket that is always readable, whose reads and writes the test decides."""

    def __init__(self, real, read, write):
        with socket.socket(type=socket.SOCK_DGRAM) as other:
            other.sendto(b"", real.getsockname())
        self.fileno, self.recvmsg, self.sendto = real.fileno, read, write


def test_errors_from_the_socket_end_nothing(bound):
    server, calls, sent = Server(Settings(), 0), count(), []

    def read(*_):
        if (call := next(calls)) % 2 == 0:
            raise ConnectionRefusedError
        if call == 5:
            server.shut_down(0)
        return HELLO, [], 0, ("127.0.0.1", call)

    def write(_data, peer):
        if peer[1] == 1:
            raise BlockingIOError
        sent.append(peer[1])

    driver = loop.Loop(server, [Scripted(bound, read, write)], print)
    driver.run()
    assert (sent, driver.stats.unsent) == ([3, 5], 1)


def test_an_endless_flood_delays_a_tick_only_briefly(bound, monkeypatch):
    server, clock, advanced = Server(Settings(), 0), [0.0], []

    def read(*_):
        clock[0] += 1e-5
        assert clock[0] < 1
        return b"junk", [], 0, ("127.0.0.1", 9)

    def advance(now):
        advanced.append(now)
        server.shut_down(now)
        return [0.0]

    monkeypatch.setattr(loop, "monotonic", lambda: clock[0])
    monkeypatch.setattr(server, "advance", advance)
    driver = loop.Loop(server, [Scripted(bound, read, None)], print)
    driver.run()
    assert advanced == [pytest.approx(loop.READ_SECONDS, abs=0.0005)]
    assert driver.stats.lateness.longest == advanced[0]


def test_a_histogram_never_understates_a_quantile():
    times = Histogram()
    for seconds in [0.0004] * 98 + [0.004, 3.0]:
        times.add(seconds)
    assert [times.quantile(share) for share in (0.5, 0.99, 1)] == [0.0005, 0.005, 3.0]
