"""The daemon's own telnet server, through a socket and pyte."""

import os
import re
import signal
from contextlib import ExitStack

import pytest

from client_urwid.telnet.server import join_address
from tests.client_urwid.telnet.client import DOWN, TelnetClient
from tests.ports import reserve_port
from tests.real_server import eventually, real_server
from udpgame.daemon.status import read_status, status_socket_path
from udpgame.games.crash.themes import ASCII, BLOCKS
from udpgame.games.registry import game_names


def test_five_peers_share_a_round_of_crash_to_the_winners_screen():
    with real_server("--telnet", 0, "--set", "crash.wait=600") as server, ExitStack() as stack:
        peers = [stack.enter_context(TelnetClient(server.services["telnet"])) for _ in range(5)]
        for peer, name in zip(peers, ["Ann", "Zoë", "", "", ""], strict=True):
            peer.enter_lobby(name)
            peer.play("crash")
        ann, zoe, *guests = peers
        ann.sees(r"\(you\) Ann")
        zoe.sees(r"10:00|9:\d\d")
        zoe.send(DOWN + b" ")
        ann.sees(r"Zoë.*\n.*\n.*\(\)x0")
        ann.until(lambda: any(theme.cars["down"][-1] in ann.text for theme in (BLOCKS, ASCII)))
        for peer in (zoe, *guests):
            peer.send(b"\x03")
            assert "Final score" in peer.exit_message()
        ann.sees("You win!")


def test_every_game_works():
    with real_server("--telnet", 0) as server:
        for game in game_names():
            with TelnetClient(server.services["telnet"]) as peer:
                peer.enter_lobby()
                peer.play(game)
                peer.sees(rf"{game} . (main|{game}-1)")
                peer.send(DOWN + b"\x03")
                assert "Final score" in peer.exit_message()
        assert "Traceback" not in server.log


def test_the_secret_is_asked_for_and_never_shown(tmp_path):
    (secret := tmp_path / "secret").write_text("open sesame please\n")
    with (
        real_server("--telnet", 0, "--secret-file", secret) as server,
        TelnetClient(server.services["telnet"]) as peer,
    ):
        peer.sees("Secret")
        peer.send(b"barley\r\0")
        peer.sees("not the secret")
        peer.send(b"open sesame please\r\0")
        peer.enter_lobby()
        assert b"sesame" not in peer.received


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_however_the_daemon_ends_terminals_are_restored_and_the_telnet_server_ends_too(number):
    port = reserve_port()
    with real_server("--telnet", port) as server:
        with TelnetClient(port) as naming, TelnetClient(port) as browsing, TelnetClient(port) as playing:
            naming.sees("call you")
            browsing.enter_lobby()
            playing.enter_lobby()
            playing.play("grid")
            playing.sees("Score 0")
            server.process.send_signal(number)
            assert all("shut" in peer.exit_message() for peer in (naming, browsing, playing))
            assert number == signal.SIGKILL or "Final score: 0" in playing.exit_message()
        server.process.wait()
        eventually(lambda: nobody_listens(port))


def nobody_listens(port):
    try:
        with TelnetClient(port):
            return False
    except ConnectionError:
        return True


def test_a_telnet_server_that_dies_is_restarted(private_home):
    pid_file = private_home / "pid"
    with real_server("--telnet", 0, "--pidfile", pid_file) as server:
        with TelnetClient(server.services["telnet"]) as peer:
            peer.sees("call you")
            os.kill(read_status(status_socket_path(pid_file))["services"]["telnet"]["pid"], signal.SIGKILL)
            peer.until(lambda: peer.closed)
        with TelnetClient(server.services["telnet"]) as peer:
            peer.enter_lobby()
            assert re.search(r"playing as guest\d", peer.text)


def test_the_projector_shows_how_to_join():
    with real_server("--telnet", 0) as server, TelnetClient(port := server.services["telnet"]) as peer:
        peer.enter_lobby()
        peer.send(b"w")
        peer.sees("p projector")
        peer.send(b"p")
        peer.sees(rf"Join: telnet \S+ {port}")


@pytest.mark.parametrize(
    ("reached", "own", "shown"),
    [("127.0.0.1", "192.0.2.1", "192.0.2.1"), ("10.0.0.1", "192.0.2.1", "10.0.0.1"), ("::1", "", "::1")],
)
def test_the_address_to_join_is_one_that_others_can_reach(reached, own, shown):
    assert join_address((reached, 23), own, "den") == f"telnet {shown} 23, room den"
