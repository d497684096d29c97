"""The server's limits per address, for the peers of the daemon's own telnet server and gateways."""

import socket
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.client_urwid.telnet.client import TelnetClient
from tests.daemon.players import Player, status_of
from tests.real_server import MAX_WAIT, eventually, real_server
from tests.tcp.services import KEY, KNOWN_KEY_DAEMON

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs all of 127/8, and /proc")

REMOTE, OTHER_REMOTE = "127.0.0.2", "127.0.0.3"
ONLY_ONE_LOOPBACK_ADDRESS = """
import ipaddress
ipaddress.IPv4Address.is_loopback = property(lambda address: str(address) == "127.0.0.1")
"""
GREETINGS = {"maze": b"H\x01a", "universe": b"(REGISTER ((name a)))\n"}


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def start(stack, tmp_path, monkeypatch):
    """Starts a daemon that, like its children, treats REMOTE and OTHER_REMOTE as internet addresses."""
    (tmp_path / "sitecustomize.py").write_text(ONLY_ONE_LOOPBACK_ADDRESS)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    return lambda flags, **options: stack.enter_context(real_server(*flags.split(), **options))


@pytest.fixture
def telnet(stack):
    return lambda server, ip=REMOTE: stack.enter_context(TelnetClient(server.services["telnet"], source=ip))


def create_room(peer, name):
    peer.send(b"c")
    peer.sees("New room")
    peer.send(name + b"\r")


def refusal(peer):
    peer.until(lambda: peer.closed)
    return " ".join(peer.text.split())


@pytest.mark.parametrize("limit", ["connections", "connections-per-address"])
def test_one_peer_too_many_is_told_so(start, telnet, limit):
    server = start(f"--telnet 0 --max-{limit} 1")
    (first := telnet(server)).enter_lobby()
    assert "limit of 1 connections" in refusal(telnet(server))
    first.send(b"\x03")
    first.exit_message()
    telnet(server).sees("call you")


def test_an_address_opens_only_so_many_rooms(start, telnet):
    server = start("--telnet 0 --max-rooms-per-address 1")
    for room, outcome in ((b"one", "Score"), (b"two", "limit of 1 open rooms"), (b"one", "Score")):
        (peer := telnet(server)).enter_lobby()
        create_room(peer, room)
        peer.sees(outcome)


def test_a_room_still_counts_after_a_rematch(start, telnet):
    server = start("--telnet 0 --max-rooms-per-address 1", size=2)
    (first := telnet(server)).enter_lobby()
    create_room(first, b"one")
    first.sees("Score")
    rival = Player(server.port, room="one")
    for move in ("up", "right", "down", "left") * 2:  # Twice round the four cells, which finds any target.
        rival.act(move)
        rival.act("fire")
    first.sees("play again")
    rival.leave()
    first.send(b"\r")
    first.until(lambda: "play again" not in first.text and "Score" in first.text)
    assert status_of(server.port)["players"] == 1

    (second := telnet(server)).enter_lobby()
    create_room(second, b"two")
    second.sees("limit of 1 open rooms")


def test_an_address_opens_rooms_only_so_fast(start, telnet):
    server = start("--telnet 0 --max-rooms-per-address 1")
    (peer := telnet(server)).enter_lobby()
    for number in range(30):
        create_room(peer, b"%d" % number)
        peer.sees("Score|too fast")
        if "too fast" in peer.text:
            break
        peer.send(b"x")
        peer.sees("Rooms[^$]*quit")
    assert "too fast" in peer.text


def test_the_udp_and_telnet_connections_of_an_address_count_together(start, telnet):
    server = start("--telnet 0 --max-connections-per-address 2 --timeout 600")
    over_udp = Player(server.port, source=REMOTE)
    telnet(server).enter_lobby()
    assert "limit of 2 connections" in Player(server.port, source=REMOTE).refusal
    assert "limit of 2 connections" in refusal(telnet(server))
    telnet(server, OTHER_REMOTE).enter_lobby()
    assert over_udp.leave().reason == "left"


@pytest.mark.parametrize("gateway", GREETINGS)
def test_a_gateways_peer_is_logged_and_counted_by_its_own_address(start, stack, gateway):
    server = start(f"--{gateway}-port 0 --max-connections-per-address 1")
    address = (server.host, server.services[gateway])
    stack.enter_context(socket.create_connection(address, MAX_WAIT, (REMOTE, 0))).send(GREETINGS[gateway])
    eventually(lambda: f"from {REMOTE}" in server.log)
    assert "limit of 1 connections" in Player(server.port, source=REMOTE).refusal


def test_an_address_has_only_so_many_peers_that_have_not_joined(start, telnet):
    server = start("--telnet 0 --max-connections-per-address 2")
    (first := telnet(server)).sees("call you")
    assert "limit of 1 connections waiting to join" in refusal(telnet(server))
    telnet(server, OTHER_REMOTE).sees("call you")
    first.enter_lobby()
    telnet(server).sees("call you")


def test_the_key_is_in_no_childs_command_line_or_environment(start):
    server = start("--telnet 0 --maze-port 0", module=KNOWN_KEY_DAEMON)
    for name in server.services:
        pid = eventually(lambda name=name: status_of(server.port)["services"][name]["pid"])
        visible = b"".join(Path(f"/proc/{pid}/{file}").read_bytes() for file in ("cmdline", "environ"))
        assert b"--listen-fd" in visible and KEY not in visible and KEY.hex().encode() not in visible
