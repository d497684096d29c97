"""gameclient379 as a player meets it: a process on a terminal, and a real server."""

import json
import re
import signal
import socket
import subprocess
import sys
import termios
import time
from pathlib import Path

import pytest

from tests.client_urwid.pty_client import COMMAND, pty_client
from tests.ports import reserve_port
from tests.real_server import eventually, real_server

DUEL = {"size": 4, "seed": 471}
"""Puts the first player at (0, 1) and the second at (3, 1)."""


def glyphs(client, corners="┌┘"):
    """(character, bold) by place, without the label YOU. Empty while a frame is half drawn."""
    try:
        cells = client.board(corners).items()
        return {place: (cell.data, cell.bold) for place, cell in cells if cell.data not in "YOU"}
    except StopIteration:
        return {}


def headless(*arguments, python=()):
    command = [COMMAND[0], *python, *COMMAND[1:], *map(str, arguments)]
    return subprocess.run(command, input="", capture_output=True, text=True, timeout=60)


def fails_in_one_line(client, words):
    status, complaint = client.ended()
    assert (status, complaint.count("\n")) == (1, 1)
    assert words in complaint


def test_one_player_shoots_another_and_both_get_their_scores():
    with real_server(**DUEL) as server, pty_client(*server.address, "--name", "ada") as ada:
        ada.until("Score 0")
        with pty_client(*server.address, "--name", "漢字") as bo:
            ada.until(lambda: glyphs(ada) == {(0, 1): ("^", True), (6, 1): ("^", False)})
            bo.until(lambda: glyphs(bo) == {(0, 1): ("^", False), (6, 1): ("^", True)})
            ada.type("\x1b")
            ada.until("漢字")
            ada.type("L")
            ada.until(lambda: glyphs(ada).get((2, 1)) == (">", True))
            ada.type(" ")
            ada.until("ada shot 漢字")

            bo.until("Shot by ada.  Your score: 0")
            assert glyphs(bo) == {(2, 1): (">", False), **{(x, 1): ("o", False) for x in range(4, 8)}}
            bo.type("\r")
            bo.until("Score 0")
            bo.type("x")
            assert bo.ended() == (0, "")
            assert bo.text.strip() == "Final score: 0"
        ada.type("x")
        assert ada.ended() == (0, "")
        assert ada.text.strip() == "Final score: 1"


def test_every_signal_restores_the_terminal_and_a_shutdown_waits_for_the_player():
    with real_server() as server:
        for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT, None):
            with pty_client(*server.address) as client:
                client.until("Score 0")
                (client if number else server).process.send_signal(number or signal.SIGTERM)
                if not number:
                    client.until("The server has shut down")
                    client.type("x")
                assert client.ended() == (0, "")
                assert client.text.strip().endswith("Final score: 0")
        assert "The server shut down." in client.text


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_terminal_that_hangs_up_is_a_normal_end(unbuffered):
    with real_server() as server, pty_client(*server.address, PYTHONUNBUFFERED=unbuffered) as client:
        client.until("Score 0")
        assert client.hang_up() == (0, "")
        eventually(lambda: "left, score 0" in server.log)


def test_a_terminal_that_stops_reading_holds_up_no_key_and_is_restored_when_it_resumes():
    with real_server() as server, pty_client(*server.address, "--name", "sleeper") as client:
        client.until("Score 0")
        termios.tcflow(client.slave, termios.TCOOFF)
        client.type("\x0c")
        time.sleep(0.2)
        client.type("x")
        eventually(lambda: re.search("sleeper.* left", server.log))
        termios.tcflow(client.slave, termios.TCOON)
        assert client.ended() == (0, "")
        assert client.text.strip() == "Final score: 0"


def test_a_plain_terminal_through_resizes_and_an_outage():
    plain = {"LC_ALL": "", "LC_CTYPE": "", "LANG": "C", "NO_COLOR": "1"}
    with real_server(**DUEL) as server, pty_client(*server.address, "--classic", **plain) as client:
        client.until(lambda: glyphs(client, "++") == {(0, 1): ("^", True)})
        client.until(lambda: re.search(r"rtt \d+ ms  loss \d+%", client.text))
        client.resize(6, 3)
        client.until("small")
        client.resize(100, 30)
        client.type("?")
        client.until("close this")
        client.type("?")

        server.process.send_signal(signal.SIGSTOP)
        try:
            client.until("Connection lost. Reconnecting")
            client.type("\x1b[B")
            client.until(lambda: glyphs(client, "++") == {(0, 1): ("^", True), (0, 2): (".", False)})
        finally:
            server.process.send_signal(signal.SIGCONT)
        client.until("Updates are back")
        client.until(lambda: glyphs(client, "++") == {(0, 2): ("v", True)})
        assert client.received.isascii()
        assert not re.search(rb"\x1b\[[\d;]*[39]\dm", client.received)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_with_no_address_enter_plays_grid_and_nothing_is_left_running():
    with pty_client() as client:
        client.until("A shoot-out")
        processes = Path("/proc").glob("[0-9]*/stat")
        (server,) = [path.parent for path in processes if parent_of(path) == client.process.pid]
        client.type("\r")
        client.until("Players (4)")
        client.type("x")
        client.until("Final score")
        client.type("x")
        assert client.ended() == (0, "")
        assert "Final score: 0" in client.text
        assert not server.exists()


def parent_of(stat):
    try:
        return int(stat.read_text().rpartition(")")[2].split()[1])
    except OSError:
        return None


def test_serve_shows_a_command_that_works():
    address = "127.0.0.1", reserve_port()
    with socket.socket(type=socket.SOCK_DGRAM) as taken:
        taken.bind(address)
        with pty_client("--serve", *address) as client:
            fails_in_one_line(client, "another port: gameclient379 --serve 127.0.0.1 PORT")
    with pty_client("--serve", *address) as host:
        command = host.until(lambda: re.search(r"Friends join with +gameclient379 (\S+) (\d+) ", host.text))
        friend = headless(*command.groups(), "--display", "json")
        assert json.loads(friend.stdout.splitlines()[0])["id"] == 2
        host.type("x")
        assert host.ended()[0] == 0


def test_a_host_of_crash_waits_for_friends_and_a_lone_player_for_nobody():
    address = "127.0.0.1", reserve_port()
    with pty_client("--serve", *address, "--game", "crash") as host, pty_client("--game", "crash") as alone:
        host.until(f"gameclient379 127.0.0.1 {address[1]} --room friends")
        host.until("0 of 1 ready")
        alone.until("(you)")
        assert b"players" not in alone.received  # As in "Waiting for players".


def test_each_failure_to_join_is_one_line(tmp_path):
    (secret := tmp_path / "secret").write_text("sesame\n")
    with socket.socket(type=socket.SOCK_DGRAM) as silent:
        silent.bind(("127.0.0.1", 0))
        with pty_client(*silent.getsockname()) as unanswered:
            with pty_client("no..such", 1) as client:
                fails_in_one_line(client, "cannot find the host")
            with real_server("--secret-file", secret, size=1) as server:
                with pty_client(*server.address) as client:
                    fails_in_one_line(client, "secret")
                with pty_client(*server.address, "--secret-file", secret) as first:
                    first.until("Score 0")
                    with pty_client(*server.address, "--secret-file", secret) as client:
                        fails_in_one_line(client, "full")
            fails_in_one_line(unanswered, "no answer")


def test_a_script_never_loads_urwid_and_can_trace_and_replay(tmp_path):
    trace = tmp_path / "trace.csv"
    record = ("--record", "--data-dir", tmp_path)
    with real_server(*record) as server, pty_client(*server.address, "--watch") as spectator:
        spectator.until("watching grid")
        done = headless(*server.address, "--display", "json", "--trace", trace, python=["-X", "importtime"])
    assert json.loads(done.stdout.splitlines()[-1])["event"] == "goodbye"
    assert not re.search(r"\| +urwid", done.stderr)
    assert ",up,hello," in trace.read_text()

    (recording,) = eventually(lambda: list(tmp_path.rglob("*.replay")))
    events = [
        json.loads(line)["event"]
        for line in headless("--replay", recording, "--display", "json").stdout.splitlines()
    ]
    assert "snapshot" in events
    with pty_client("--replay", recording) as client:
        client.until("The end.")
        client.type("x")
        assert client.ended() == (0, "")
