"""Unusual, slow and idle peers, with the telnet server in this process."""

import socket
from contextlib import suppress

import pytest

from client_urwid.telnet import session
from client_urwid.telnet.session import Timeouts
from tests.client_urwid.telnet.client import TelnetClient, telnet_server, window_size
from tests.real_server import eventually, real_server
from tests.tcp.services import KNOWN_KEY_DAEMON


@pytest.fixture
def server():
    with real_server(module=KNOWN_KEY_DAEMON) as server:
        yield server


@pytest.fixture
def long_probe(monkeypatch):
    """On a loaded machine the test's own answer may be late."""
    monkeypatch.setattr(session, "PROBE_SECONDS", 30)


def right_edge(peer):
    return max(len(line.rstrip()) for line in peer.screen.display)


def test_each_form_of_enter_is_one_key_even_when_split(server):
    with telnet_server(server) as port:
        for first, second in ((b"\r", b""), (b"\r", b"\0"), (b"\r", b"\n"), (b"\n", b"")):
            with TelnetClient(port) as peer:
                peer.sees("call you")
                peer.send(b"ann" + first)
                peer.sees("playing as ann[^$]*Rooms")
                peer.send(second + b"n")
                peer.sees("call you")


def test_a_silent_client_gets_80x24_in_ascii_and_keeps_what_it_typed_ahead(server, monkeypatch):
    monkeypatch.setattr("udpgame.app.forms.QUICK_SECONDS", 30)
    assert session.PROBE_SECONDS < 1
    with telnet_server(server) as port, TelnetClient(port, size=(120, 40), silent=True) as peer:
        peer.send(b"ann\n")
        peer.sees("playing as ann[^$]*Rooms")
        assert (peer.text.isascii(), right_edge(peer)) == (True, 79)
        assert "quit" in peer.screen.display[23]
        peer.socket.shutdown(socket.SHUT_WR)
        assert peer.exit_message() == ""


def test_each_peer_gets_the_characters_that_its_terminal_has(server, long_probe):
    with telnet_server(server) as port, TelnetClient(port) as modern, TelnetClient(port, utf8=False) as old:
        for peer in (modern, old):
            peer.sees("ctrl-c")
        assert (modern.text.isascii(), old.text.isascii()) == (False, True)


def is_centred_in(peer, columns, rows):
    """Whether the first page, a box, is whole and in the middle of a window of this size."""
    lines = {y: line for y, line in enumerate(peer.screen.display) if line.strip()}
    left = min((len(line) - len(line.lstrip()) for line in lines.values()), default=0)
    across = abs(left + right_edge(peer) - columns)
    return "ctrl-c" in peer.text and across <= 1 and abs(min(lines) + max(lines) + 1 - rows) <= 1


def test_the_window_is_followed_live_and_clamped(server):
    with telnet_server(server) as port, TelnetClient(port, size=(60, 20)) as peer:
        peer.until(lambda: is_centred_in(peer, 60, 20))
        peer.resize(90, 30)
        peer.until(lambda: is_centred_in(peer, 90, 30))
        peer.screen.resize(80, 220)
        peer.send(window_size(1, 1) + window_size(65535, 65535))
        peer.until(lambda: is_centred_in(peer, 200, 60))
        peer.send(window_size(0, 0))
        peer.until(lambda: is_centred_in(peer, 80, 24))


def test_a_session_past_the_maximum_is_told_so_and_a_freed_place_is_reused(server, monkeypatch):
    monkeypatch.setattr("client_urwid.telnet.server.MAX_SESSIONS", 1)
    with telnet_server(server) as port, TelnetClient(port) as first:
        first.sees("call you")
        with TelnetClient(port) as second:
            second.until(lambda: second.closed)
            assert "limit of 1 telnet sessions" in second.text
        first.send(b"\x03")
        first.exit_message()
        with TelnetClient(port) as third:
            third.sees("call you")


def test_an_idle_lobby_times_out_and_an_idle_player_does_not(server):
    with telnet_server(server, Timeouts(idle_seconds=2)) as port, TelnetClient(port) as playing:
        playing.enter_lobby()
        playing.play("grid")
        playing.sees("Score 0")
        with TelnetClient(port) as idle:
            idle.enter_lobby()
            assert "No key was pressed for 2 seconds" in idle.exit_message()
        playing.send(b"\x03")
        assert playing.exit_message() == "Final score: 0\r\n"


def test_a_peer_that_stops_reading_loses_frames_then_its_connection_and_nobody_elses(server, monkeypatch):
    backlogs, write = [0], session.TelnetSession._write

    def measured_write(self, data):
        write(self, data)
        backlogs.append(self._transport.get_write_buffer_size())

    monkeypatch.setattr(session.TelnetSession, "_write", measured_write)
    with (
        telnet_server(server, Timeouts(stall_seconds=0.5)) as port,
        TelnetClient(port, size=(200, 60), receive_buffer=1024) as stalled,
        TelnetClient(port) as other,
    ):
        for peer in (stalled, other):
            peer.enter_lobby()
            peer.play("grid")
        other.sees(r"Players \(2\)")
        for _ in range(1000):
            with suppress(ConnectionError):
                stalled.send(b"\x0c")  # Ctrl-L asks for a whole frame, which fills the buffers sooner.
            other.send(b"\x0c")
            other.read()
            if "Players (1)" in other.text:
                break
        other.sees(r"Players \(1\)")
    assert 0 < max(backlogs) < 16_384


def test_ctrl_c_gets_through_a_flood_of_keys(server):
    with telnet_server(server) as port, TelnetClient(port) as peer:
        peer.enter_lobby()
        peer.play("grid")
        peer.sees("Score 0")
        peer.send(b"j" * 10_000 + b"\x03")
        assert "Final score" in peer.exit_message()


def test_a_peer_that_stalls_leaves_the_game_and_rejoins_when_it_reads_again(server):
    with (
        telnet_server(server, Timeouts(pause_seconds=0.3)) as port,
        TelnetClient(port, size=(200, 60), receive_buffer=1024) as stalled,
    ):
        stalled.enter_lobby()
        stalled.play("grid")
        stalled.sees("Score 0")
        # Ctrl-L asks for a whole frame, which fills the buffers sooner.
        eventually(lambda: stalled.send(b"\x0c") or "left, score 0" in server.log)
        stalled.sees("Reconnected")
