"""`udpgame players`, `kick`, `ban`, `unban` and `strike`, against a real server."""

import asyncio
import json
import socket
import stat
import sys
from contextlib import closing

import pytest

from tests.client_urwid.telnet.client import TelnetClient
from tests.daemon.players import Player, status_of
from tests.ports import reserve_port
from tests.real_server import MAX_WAIT, eventually, real_server
from udpgame import connect as join
from udpgame.daemon.control import ControlError, control_socket_path, send_command
from udpgame.daemon.pidfile import default_pid_file
from udpgame.daemon.unix_socket import connect
from udpgame.storage.folders import data_folder

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs all of 127/8")
HOME, AWAY = "127.0.0.1", "127.0.0.2"


def test_players_are_listed_and_kicked_by_name(udpgame):
    with real_server("--timeout", 60) as server:
        assert udpgame("players", server.port) == "Nobody is connected.\n"
        eve = Player(server.port, name="Eve", room="den", source=AWAY)
        others = [
            Player(server.port, name="Eve", role="browse"),
            Player(server.port, name="李", role="watch"),
        ]
        eve.act()
        rows = json.loads(udpgame("players", server.port, "--json"))
        assert [[row[key] for key in ("name", "room", "role", "address")] for row in rows] == [
            ["Eve", "", "browse", HOME],
            ["Eve", "den", "play", AWAY],
            ["李", "main", "watch", HOME],
        ]
        assert 0 <= rows[1]["round_trip"] < MAX_WAIT and rows[1]["loss_up"] == 0
        assert udpgame("players", server.port).splitlines()[2].split()[:4] == ["Eve", "den", "play", AWAY]

        assert "nobody called 'bob'" in udpgame("kick", server.port, "bob", status=1)
        assert "add --room or --address" in udpgame("kick", server.port, "eve", status=1)
        assert f"Removed Eve ({AWAY}) from den." in udpgame("kick", server.port, " eve ", "--room", "DEN")
        assert (eve.goodbye().reason, "operator has removed you" in eve.goodbye().detail) == (
            "shutdown",
            True,
        )
        assert "from the lobby" in udpgame("kick", server.port, "Eve", "--room", "-")
        assert [player.leave().reason for player in others] == ["shutdown", "left"]


def test_an_impostor_is_kicked_by_the_name_that_the_room_shows(udpgame):
    with real_server("--timeout", 60) as server:
        ada, impostor = (Player(server.port, name=name, room="den") for name in ("ada", "ad\u200ba"))
        udpgame("kick", server.port, "ada (2)")
        assert (impostor.goodbye().reason, ada.leave().reason) == ("shutdown", "left")


def test_a_ban_covers_every_way_in_and_outlasts_a_restart(udpgame):
    with real_server("--telnet", 0, "--maze-port", 0, "--timeout", 60, port=reserve_port()) as server:
        eve, ada = Player(server.port, name="eve", source=AWAY), Player(server.port, name="ada")
        with TelnetClient(server.services["telnet"], source=AWAY) as guest:
            guest.sees("call you")
            guest.send(b"\r")
            guest.sees("Rooms")
            assert udpgame("ban", server.port, AWAY).count("Removed") == 2
            guest.sees("banned")
        assert "banned" in eve.goodbye().detail
        for service in ("telnet", "maze"):
            peer = socket.create_connection((HOME, server.services[service]), MAX_WAIT, (AWAY, 0))
            with closing(peer), peer.makefile("rb") as reader:
                peer.sendall(b"H\x01a")
                assert b"banned" in reader.read()
        assert ada.leave().reason == "left"
    with real_server(port=server.port):
        assert "banned" in Player(server.port, source=AWAY).refusal
        assert udpgame("ban", server.port).splitlines()[1].endswith("eve, guest1")
        udpgame("ban", server.port, "127.0.0.3/31")
        assert "part of 127.0.0.2/31" in udpgame("unban", server.port, "127.0.0.3", status=1)
        assert "part of the ban on 127.0.0.2/31" in udpgame("unban", server.port, AWAY)
        udpgame("unban", server.port, "127.0.0.2/31")
        assert "is not banned" in udpgame("unban", server.port, AWAY, status=1)
        assert Player(server.port, source=AWAY).leave().reason == "left"


def test_a_struck_name_leaves_the_scores_and_every_tally_for_good(udpgame):
    async def fetch(*lists):
        async with join(HOME, server.port, role="browse") as lobby:
            return [sorted(row["name"] for row in await lobby.fetch(*each)) for each in lists]

    def listed():
        return asyncio.run(fetch(("scores", "grid"), ("tally", "den"), ("tally", "main")))

    with real_server(port=reserve_port()) as server:
        for name, room in ("Eve", "den"), ("eve", "den"), ("eve", "main"), ("bo", "den"):
            Player(server.port, name=name, room=room).leave()
        assert "'Eve', 'eve'" in udpgame("strike", server.port, "EVE", status=1)
        assert "no crash score" in udpgame("strike", server.port, "eve", "--game", "Crash", status=1)
        still_here = Player(server.port, name="eve", room="den")
        assert udpgame("strike", server.port, "eve") == "Struck eve from the scores of grid (0).\n"
        assert still_here.leave().reason == "left"
        udpgame("strike", server.port, "eve")
        assert udpgame("strike", server.port, "E V E").startswith("Struck Eve ")
        eventually(lambda: listed() == [["bo"], ["bo"], []])
    with real_server(port=server.port):
        assert listed() == [["bo"], ["bo"], []]


def test_the_control_socket_is_private_and_survives_misuse(udpgame):
    with real_server() as server:
        path, player = control_socket_path(default_pid_file(server.port)), Player(server.port)
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
        with connect(path, MAX_WAIT) as silent:
            ticks = status_of(server.port)["ticks"]
            eventually(lambda: status_of(server.port)["ticks"] > ticks + 1)
            silent.sendall(b"not JSON\n")
            assert b"could not read" in silent.recv(1000)
        with pytest.raises(ControlError, match="has no command 'dance'"):
            send_command(path, "dance")
        (data_folder() / "bans").write_text("a file where the folder should be")
        assert "no ban has changed" in udpgame("ban", server.port, HOME, status=1)
        assert player.leave().reason == "left"
    assert not path.exists()
