import subprocess

from tests.checkout import command_path
from tests.daemon.players import Player, status_of
from tests.real_server import MAX_WAIT, real_server


def test_drain_returns_at_once_or_waits_until_the_server_has_stopped(udpgame):
    with real_server("--timeout", MAX_WAIT) as server:
        ada = Player(server.port, name="ada")
        assert status_of(server.port)["draining"] is False
        assert "stops when the last player has left (1 now)" in udpgame("drain", server.port)
        assert "draining:" in udpgame("status", server.port)
        assert "admits nobody new" in Player(server.port).refusal
        command = [command_path("udpgame"), "drain", str(server.port), "--wait"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as waiting:
            waiting.stdout.readline()
            ada.act()
            assert waiting.poll() is None
            assert ada.leave().reason == "left"
            assert "has stopped" in waiting.stdout.read()
        assert (waiting.returncode, server.process.wait(MAX_WAIT)) == (0, 0)
        assert "no server is running" in udpgame("drain", server.port, status=1)
