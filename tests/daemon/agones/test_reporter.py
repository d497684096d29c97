"""A real daemon beside a mock sidecar, and the files in docs/agones."""

import json
import re
from itertools import islice
from select import select
from types import SimpleNamespace

import pytest

from tests.checkout import ROOT
from tests.daemon.players import Player, status_of
from tests.real_server import MAX_WAIT, eventually, real_server
from tests.virtual import join, network
from udpgame.cli import gameserver
from udpgame.cli.server_flags import build_parser, read_config
from udpgame.daemon.agones import reporter
from udpgame.daemon.config import AgonesConfig
from udpgame.daemon.control import control_server

SHORT_WAITS = """
from udpgame.daemon.agones import lifecycle, reporter
reporter.INTERVAL_SECONDS, lifecycle.WITHDRAW_SECONDS = 0.1, 0.3
"""


def test_from_ready_to_shutdown(sidecar):
    with real_server("--agones", "--agones-idle", 1, "--timeout", MAX_WAIT, prelude=SHORT_WAITS) as server:
        eventually(lambda: sidecar.state == "Ready" and "/health" in sidecar.calls)
        players = [Player(server.port, room="Den"), Player(server.port)]
        sidecar.allocate()
        eventually(lambda: sidecar.counters == {"players": (2, 10), "rooms": (2, 3)})
        assert sidecar.lists["rooms"] == ["den"]
        eventually(lambda: status_of(server.port)["agones"] == {"state": "Allocated", "error": ""})
        for player in players:
            player.leave()
        assert server.process.wait(MAX_WAIT) == 0
    eventually(lambda: sidecar.state == "Shutdown")


def test_a_sidecar_that_never_answers_holds_up_neither_play_nor_the_stop(sidecar):
    sidecar.answering.clear()
    with real_server("--agones", "--timeout", MAX_WAIT) as server:
        eventually(lambda: {"/health", "/gameserver"} <= set(sidecar.calls))
        (ada := Player(server.port)).act()
        eventually(lambda: "timed out" in status_of(server.port)["agones"]["error"])
        server.process.terminate()
        assert ada.goodbye().reason == "shutdown"
        assert server.process.wait(MAX_WAIT) == 0
    assert "cannot report" in server.log and "Traceback" not in server.log


def test_each_health_report_needs_a_turn_of_the_loop(sidecar, tmp_path, monkeypatch):
    monkeypatch.setattr(reporter, "INTERVAL_SECONDS", 0)
    monkeypatch.setattr(reporter.AgonesReporter, "_update_state", lambda self: self._stopped.wait())
    with control_server(tmp_path / "control") as control:
        agones = reporter.AgonesReporter(AgonesConfig(sidecar.port, 60), None, control)
        agones.start()
        for turns in range(4):
            assert select([control], [], [], MAX_WAIT)[0]
            assert sidecar.calls == ["/health"] * turns
            control.run_waiting()
        agones.close(0)


def test_an_overloaded_server_shows_no_space_until_it_has_recovered(sidecar):
    net, control = network(), SimpleNamespace(on_loop=lambda call: call())
    join(net, room="den")
    agones = reporter.AgonesReporter(AgonesConfig(sidecar.port, 60), net.server, control)
    seconds = iter(range(1, 100))
    for load, counters in [(0.1, [(1, 10), (1, 3)]), (1, [(1, 1), (1, 1)]), (0.1, [(1, 10), (1, 3)])]:
        for second in islice(seconds, 20):
            net.server.report_load(load, 1, second)
        agones._update_state()
        assert (list(sidecar.counters.values()), sidecar.lists["rooms"]) == (counters, ["den"])


@pytest.mark.parametrize("value", ["", "http", "0", "70000"])
def test_a_wrong_port_in_the_environment_is_named(value, monkeypatch, capsys):
    monkeypatch.setenv("AGONES_SDK_HTTP_PORT", value)
    assert gameserver.main(["16", "0.2", "0", "1", "--agones"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "AGONES_SDK_HTTP_PORT" in line


@pytest.mark.parametrize(("file", "key"), [("fleet.yaml", "args:"), ("Containerfile", "CMD")])
def test_the_containers_arguments_are_ones_that_the_server_takes(file, key):
    text, parser = (ROOT / "docs" / "agones" / file).read_text(), build_parser()
    config = read_config(parser, parser.parse_args(json.loads(re.search(f"{key} (.*)", text)[1])))
    assert config.foreground and bool(config.agones) == (file == "fleet.yaml")
    assert set(re.findall(r'(?:containerPort: |EXPOSE |"drain", ")(\d+)', text)) == {str(config.port)}
