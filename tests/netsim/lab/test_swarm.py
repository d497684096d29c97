import math
import shlex
from collections import Counter
from dataclasses import replace

import pytest

from netsim.cli import main
from netsim.lab.swarm.runner import run_scenario
from netsim.lab.swarm.scenario import draw_scenario
from udpgame.client.commands import Commands
from udpgame.client.reconnector import Reconnector
from udpgame.client.views import Views
from udpgame.games.grid.rules import GridRules
from udpgame.games.registry import game_names
from udpgame.protocol import snapshots
from udpgame.protocol.bandwidth import BandwidthEstimator
from udpgame.server import core
from udpgame.server.admission import Admission
from udpgame.server.connection import Connection
from udpgame.server.resumption import Resumptions
from udpgame.server.stored_rooms import StoredRooms

SEEDS_EACH = 60
BACK = "everyone gets back"


def results(name, seeds):
    return ((seed, run_scenario(draw_scenario(name, seed))) for seed in seeds)


@pytest.mark.parametrize("game", game_names())
def test_every_promise_holds(game):
    first = 1 + SEEDS_EACH * game_names().index(game)
    seen = Counter()
    for seed, result in results(game, range(first, first + SEEDS_EACH)):
        assert not result.violation, (
            f"{result.violation}\nreplay it: netsim swarm --game {game} --seed {seed}"
        )
        seen += result.seen
    assert min(seen["left"], seen["timeout"], seen["shutdown"], seen["reconnections"]) > 0
    assert seen["actions"] > 5 * SEEDS_EACH


def accept_any_other_number(self, number, actions):
    new = number != self.received
    self.received, self._actions = number, actions
    return new


def migrate_at_once(self, kind, body, address, now):
    self.address = address


def forget_the_tick_of_each_part(self, body, add=snapshots.Assembler.add_untrusted):
    _, tick, _, _, parts = snapshots.HEAD.unpack_from(body)
    self._pieces = {(tick, parts): next(iter(self._pieces.values()), {})}
    return add(self, body)


def tell_again(self, tells, new=Views.new_tells):
    self.tells_seen = 0
    return new(self, tells)


def send_once(self, now, send=Commands.repeat):
    send(self, now)
    self.repeat_at = float("inf")


def replace_any_connection(self, request):
    client = self._find(request)
    return client and client.connection


def nothing(*_):
    pass


PLANTED_FAULTS = {
    "the sequence check": (Connection, "keep_command", accept_any_other_number, "at most once, in order"),
    "the goodbye repeat": (Connection, "repeat_goodbye", nothing, "the score arrives"),
    "the command repeat": (Commands, "repeat", send_once, "a keystroke survives"),
    "assembly": (snapshots.Assembler, "add_untrusted", forget_the_tick_of_each_part, "consistent snapshots"),
    "tells": (Views, "new_tells", tell_again, "brief events survive"),
    "the memory of joins": (Admission, "_remember", nothing, "joining is idempotent"),
    "allowing for a pause": (core, "PAUSE_SECONDS", 1e9, "liveness"),
    "the path challenge": (Connection, "_migrate", migrate_at_once, "roaming"),
    "migration": (Connection, "_migrate", nothing, "roaming"),
    "rejoining": (Reconnector, "_start_handshake", lambda self, _: self._stop_trying(self.state), BACK),
    "keeping a live connection": (Resumptions, "replaced_by", replace_any_connection, BACK),
    "stored rooms": (StoredRooms, "update", nothing, BACK),
    "pacing": (BandwidthEstimator, "update", lambda *_: math.inf, "a short queue"),
    "a game": (GridRules, "_fire", lambda *_: 1 / 0, "no exceptions"),
}


@pytest.mark.parametrize("broken", PLANTED_FAULTS)
def test_it_catches_a_fault_in(broken, monkeypatch):
    *patch, promise = PLANTED_FAULTS[broken]
    monkeypatch.setattr(*patch)
    scenarios = [draw_scenario("grid", seed) for seed in range(150)]
    # To be quick, run only the scenarios, or the part of them, that can show this fault.
    if promise == BACK:
        scenarios = [scenario for scenario in scenarios if scenario.interruptions]
    else:
        scenarios = [replace(scenario, interruptions=()) for scenario in scenarios]
    assert any(
        result.violation and result.violation.promise == promise for result in map(run_scenario, scenarios)
    )


def test_a_failure_prints_a_command_that_replays_it(monkeypatch, capsys, tmp_path):
    monkeypatch.setattr("netsim.cli.swarm.parallel_map", map)  # Workers might not inherit the fault.
    monkeypatch.setattr(Connection, "repeat_goodbye", nothing)
    assert main(["swarm", "--seeds", "10"]) == 1
    failure, replay, *_ = capsys.readouterr().out.splitlines()

    command = shlex.split(replay.removeprefix("  replay it: netsim "))
    assert main([*command, "--trace", str(tmp_path / "t.csv")]) == 1
    assert capsys.readouterr().out.endswith(failure[failure.index(" at ") :] + "\n")
    assert ",down,goodbye," in (tmp_path / "t.csv").read_text()


def test_by_default_it_plays_every_game(capsys):
    assert main(["swarm", "--seeds", "5"]) == 0
    out = capsys.readouterr().out
    assert ", ".join(game_names()) in out
    assert out.endswith("Every promise held.\n")
