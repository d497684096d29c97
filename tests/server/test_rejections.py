"""`--log-rejections` names the mistake that the writer of a client has made."""

import socket

import pytest

from tests.real_server import eventually, real_server
from tests.virtual import join, network, of_type
from udpgame.protocol.handshake import Hello, tagged
from udpgame.protocol.wire import Kind
from udpgame.server.addresses import Address
from udpgame.server.events import DatagramRejected
from udpgame.server.rejections import REPORT_BURST, REPORTS_PER_SECOND

STRANGER = Address(("192.0.2.7", 9))
HELLO = Hello(bytes(16)).encode()


def flipped(datagram, at):
    return datagram[:at] + bytes([datagram[at] ^ 1]) + datagram[at + 1 :]


MISTAKES = {
    "begins with HELLO": lambda sign: b"",
    "limit is 1200": lambda sign: HELLO * 20,
    "at least 64 bytes": lambda sign: tagged(HELLO[:23]),
    "with no key": lambda sign: flipped(HELLO, 60),
    "followed by UDPG": lambda sign: tagged(HELLO[:-8].replace(b"UDPG", b"udpg")),
    "version is 256": lambda sign: tagged(b"\4\1\0" + bytes(50)),
    "at least 30 bytes": lambda sign: sign(Kind.LEAVE, b""),
    "no connection 0x": lambda sign: flipped(sign(Kind.LEAVE, bytes(4)), 2),
    "with the client key": lambda sign: flipped(sign(Kind.LEAVE, bytes(4)), 20),
    "1 to 64 whole actions": lambda sign: sign(Kind.COMMAND, b"\0\0\0\1\x09"),
    "no such message": lambda sign: sign(Kind.SNAPSHOT, bytes(4)),
    "not one JSON object": lambda sign: sign(Kind.QUERY, b"{'id':1}"),
    "key 'id' must hold a whole number": lambda sign: sign(Kind.QUERY, b'{"id":"1"}'),
    "layout of that kind": lambda sign: sign(Kind.ASK_NAMES, bytes(5)),
}


@pytest.mark.parametrize("words", MISTAKES)
def test_each_mistake_is_named(words):
    net = network(log_rejections=True)
    peer = join(net)
    datagram = MISTAKES[words](lambda kind, body: peer.client.transport.channel.sign(kind, body, peer.now))
    net.deliver(datagram, peer.address)
    (report,) = of_type(net.server_events, DatagramRejected)
    assert words in report.text and f" of {len(datagram)} bytes" in report.text


@pytest.mark.parametrize("switch", [True, False])
def test_a_flood_is_counted_and_not_logged(switch):
    net = network(log_rejections=switch)
    for _ in range(1000):
        net.deliver(b"noise", STRANGER)
        net.run(0.01)
    net.run(1)
    net.deliver(b"noise", STRANGER)
    reports = of_type(net.server_events, DatagramRejected)
    assert len(reports) <= REPORT_BURST + 10 * REPORTS_PER_SECOND + 1
    assert sum(1 + report.left_out for report in reports) == (1001 if switch else 0)


def test_the_switch_reaches_the_log(tmp_path):
    log = tmp_path / "log"
    with (
        real_server("--log-rejections", "--log", log) as server,
        socket.socket(type=socket.SOCK_DGRAM) as peer,
    ):
        peer.sendto(flipped(HELLO, 60), server.address)
        eventually(lambda: "HELLO of 64 bytes (tag)" in log.read_text())
        assert f"from 127.0.0.1 port {peer.getsockname()[1]}" in log.read_text()
