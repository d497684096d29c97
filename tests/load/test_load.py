import json

import pytest

from tests.real_server import eventually, real_server
from udpgame.cli.main import main
from udpgame.load.measures import Measures, RoomClock


def load(server, *flags):
    return main(["load", server.host, str(server.port), "--seconds", "0.5", *flags])


def test_real_players_join_move_and_leave(capsys):
    with real_server() as server:
        assert load(server, "--players", "10", "--room-size", "4", "--json") == 0
        eventually(lambda: server.log.count("left") == 10)
    report = json.loads(capsys.readouterr().out)
    assert (report["players"], report["rooms"], report["players_ended"]) == (10, 3, 0)
    assert report["snapshots_expected"] == pytest.approx(10 * report["seconds"] / 0.05, abs=1)
    assert report["snapshots_received"] > 0 < report["commands_confirmed"]


def test_a_refusal_is_one_line(capsys):
    with real_server(size=2) as server:
        assert load(server, "--players", "9") == 1
        eventually(lambda: server.log.count("is out of") == 4)
        assert "timeout" not in server.log
    assert capsys.readouterr().err.endswith("the 2x2 board is full; try again when somebody leaves\n")


def test_lateness_is_found_from_arrivals_alone_even_across_skipped_ticks():
    clock, measures = RoomClock(), Measures()
    clock.period = 0.1
    for tick, arrivals in enumerate([[5.0], [5.1, 5.103], [5.22], [5.55], [5.601], [5.7]], 1):
        for time in arrivals:
            clock.note(tick, measures, time)
    assert list(measures.lateness) == pytest.approx([0, 0.003, 0.02, 0.25, 0.001], abs=1e-6)
