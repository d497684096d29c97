"""Whatever a game hands the engine, only its own room is closed, and its players are told."""

import math
from dataclasses import replace
from fractions import Fraction

import pytest

from tests import virtual
from tests.virtual import PROBE, ProbeCodec, ProbeRules, goodbye, join, moments, network, of_type, refusal
from udpgame.games import Ended, Refusal, Result
from udpgame.protocol.wire import MAX_DATAGRAM, Kind
from udpgame.server.broadcaster import Broadcaster
from udpgame.server.events import Departed, RoomFailed, Scored

BAD_SCORES = [math.nan, math.inf, 10**400, Fraction(1, 3), None, "1"]


@pytest.fixture
def faulty(monkeypatch):
    """Makes the game "faulty" out of the probe, with these methods in its rules."""

    def install(codec=PROBE.codec, **methods):
        game = replace(PROBE, name="faulty", rules=type("Faulty", (ProbeRules,), methods), codec=codec)
        monkeypatch.setitem(virtual.PROBES, "faulty", game)

    return install


def on_command(outcome):
    return lambda self, tick, commands: [outcome(player) for player in commands]


def failures(net):
    return [str(event.error) for event in of_type(net.server_events, RoomFailed)]


@pytest.mark.parametrize("score", BAD_SCORES, ids=lambda score: repr(score)[:14])
@pytest.mark.parametrize("source", ["score", "result", "ending"])
def test_a_score_that_cannot_be_sent_or_stored(faulty, source, score):
    outcome = {"result": lambda id: Result(id, score), "ending": lambda id: Ended(id, "killed", score)}
    faulty(score=lambda self, player: score, step=on_command(outcome.get(source)))
    net = network()
    player, bystander = join(net, game="faulty", room="ours"), join(net)
    player.leave() if source == "score" else player.act("finish")
    said = goodbye(net, player)
    assert (said.reason, said.score, said.tally, said.link_lost) == ("shutdown", 0, (), False)
    assert ["a score must be" in failure for failure in failures(net)] == [True]
    assert not of_type(net.server_events, Scored)
    assert bystander.client.goodbye is None


def test_a_failure_says_whether_the_game_or_the_server_is_at_fault(monkeypatch):
    net = network()
    player = join(net)
    player.act("fail")
    assert goodbye(net, player).detail.startswith("the game failed")
    player = join(net)
    monkeypatch.setattr(Broadcaster, "send_to_players", lambda *_: 1 / 0)
    assert goodbye(net, player).detail.startswith("the server failed")
    assert [event.culprit for event in of_type(net.server_events, RoomFailed)] == ["game", "server"]


def test_a_truth_value_is_a_score(faulty):
    faulty(step=on_command(lambda player: Ended(player, "finished", True)))
    net = network()
    player = join(net, game="faulty")
    player.act("finish")
    assert repr(goodbye(net, player).score) == "1"


def test_a_reason_that_clients_do_not_know(faulty):
    faulty(step=on_command(lambda player: Ended(player, "won", 1)))
    net = network()
    player = join(net, game="faulty")
    player.act("finish")
    assert not goodbye(net, player).link_lost
    assert failures(net) == ["a game ends a player as killed or finished, not 'won'"]


@pytest.mark.parametrize("fact", ["x" * 2000, math.nan, object()], ids=["huge", "nan", "object"])
def test_a_welcome_that_cannot_be_sent_fails_one_room_and_admits_nobody(faulty, fact):
    def admit(self, player):
        if self.log and player.name != "odd":
            raise Refusal("full", try_elsewhere=True)
        self.log[player.id] = []
        return {"fact": fact} if player.name == "odd" else None

    faulty(admit=admit)
    net = network()
    first, second = join(net, game="faulty"), join(net, game="faulty")
    assert "failed; see the server's log" in refusal(net, game="faulty", name="odd")
    assert goodbye(net, first).reason == "shutdown"
    assert second.client.goodbye is None
    assert len(failures(net)) == len(of_type(net.server_events, Departed)) == 1


def test_any_refusal_fits_a_datagram(faulty):
    def admit(self, player):
        raise Refusal("\x1b" * 2000)

    faulty(admit=admit)
    net = network()
    sent = virtual.record(net, "down", Kind.REFUSED)
    assert set(refusal(net, game="faulty")) == {"?"}
    assert len(sent[0][1]) <= MAX_DATAGRAM


def test_static_data_that_no_client_would_accept(faulty):
    faulty(type("Vast", (ProbeCodec,), {"encode_static": lambda *_: bytes(5_000_000)})())
    net = network()
    player = join(net, game="faulty")
    player.act("map 1")
    assert goodbye(net, player).reason == "shutdown"
    assert "over the limit" in failures(net)[0]
    assert moments(player)[-1].view["map"] == b""


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"period": 0}, "from 0.005 to 60"),
        ({"period": math.nan}, "from 0.005 to 60"),
        ({"actions": ("warp X Y Z",)}, "at most two arguments"),
        ({"actions": tuple(f"a{number}" for number in range(257))}, "at most 256 actions"),
    ],
)
def test_a_game_that_could_never_run_fails_where_it_is_defined(fault, cause):
    with pytest.raises(ValueError, match=cause):
        replace(PROBE, **fault)
