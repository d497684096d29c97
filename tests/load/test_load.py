import json
import resource
import signal
import socket
import subprocess

import pytest

from tests.checkout import command_path
from tests.real_server import eventually, real_server
from udpgame.cli.load import moves, requests
from udpgame.cli.main import main
from udpgame.load.generator import JOINING_AT_ONCE, LoadGenerator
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


def test_refusals_are_counted_and_the_other_players_are_measured(capsys):
    with real_server(size=2) as server:
        assert load(server, "--players", "9", "--json") == 1
        eventually(lambda: server.log.count("is out of") == 4)
        assert "timeout" not in server.log
    out, err = capsys.readouterr()
    report, full = json.loads(out), "the 2x2 board is full; try again when somebody leaves"
    assert (report["players"], report["players_refused"]) == (4, {full: 5})
    assert report["commands_confirmed"] > 0
    assert err.endswith(f": 4 joined, 5 were refused: {full}\n")


def test_a_server_that_stops_answering_delays_neither_joining_nor_the_report():
    everyone = requests(50, 4)
    with real_server() as server, LoadGenerator(socket.AF_INET, server.address, b"") as generator:
        generator.join(everyone[:2])
        server.process.send_signal(signal.SIGSTOP)
        try:
            generator.join(everyone[2:], 0.2, moves(), 50)
            report = generator.play(moves(), 50, 0.1)
        finally:
            server.process.send_signal(signal.SIGCONT)
    counts = [report[key] for key in ("players", "players_unanswered", "players_not_tried", "rooms")]
    assert counts == [2, JOINING_AT_ONCE, 48 - JOINING_AT_ONCE, 1]


@pytest.mark.parametrize(("command", "flag"), [("load", "--players"), ("bots", "--count")])
def test_too_few_descriptors_is_one_line(command, flag):
    with real_server() as server:
        result = subprocess.run(
            [command_path("udpgame"), command, server.host, str(server.port), flag, "200"],
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)),
            capture_output=True,
            text=True,
        )
        assert "joined" not in server.log
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1
    assert f"{flag} 200 needs 224 open files, and this process may have 64" in line


def test_lateness_is_found_from_arrivals_alone_even_across_skipped_ticks():
    clock, measures = RoomClock(), Measures()
    clock.period = 0.1
    for tick, arrivals in enumerate([[5.0], [5.1, 5.103], [5.22], [5.55], [5.601], [5.7]], 1):
        for time in arrivals:
            clock.note(tick, measures, time)
    assert list(measures.lateness) == pytest.approx([0, 0.003, 0.02, 0.25, 0.001], abs=1e-6)
