from dataclasses import replace

import pytest

from tests.virtual import (
    PROBE,
    PROBES,
    SEEDS,
    ProbeRules,
    drop,
    goodbye,
    join,
    moments,
    network,
    of_type,
    record,
)
from udpgame import Told
from udpgame.client import handshake
from udpgame.games import Tell
from udpgame.protocol.wire import Kind
from udpgame.server.tells import MAX_UNACKNOWLEDGED


def tells(peer):
    return [told.text for told in of_type(peer.events, Told)]


@pytest.mark.parametrize(("period", "ticks"), [(0.005, 100), (0.05, 10), (0.2, 3), (2, 3)])
def test_a_shot_stays_for_half_a_second_or_three_ticks(period, ticks):
    net = network(game="grid", period=period)
    player = join(net)
    player.act("fire")
    net.run(period * (ticks + 5))
    stamps = [shot.tick for moment in moments(player) for shot in moment.view.shots]
    assert len(stamps) == ticks
    assert len(set(stamps)) == 1


def test_tells_arrive_exactly_once_and_all_before_the_goodbye(bad_networks):
    for net in bad_networks(game="every"):
        player = join(net)
        for number in range(60):
            player.act(f"tell {number}")
            net.run(0.1 * (number < 30))
        player.act("finish")
        goodbye(net, player)
        assert tells(player) == [f"tell {number}" for number in range(60)]
        assert player.events[-1].reason == "finished"


def test_an_acknowledged_tell_leaves_the_snapshots():
    net = network()
    player = join(net)
    player.act("tell 1")
    net.run(1)
    (connection,) = net.server.connections.values()
    assert tells(player) == ["tell 1"]
    assert list(connection.tells) == []


def test_a_client_that_acknowledges_no_tells_cannot_fill_the_server():
    net = network(game="every")
    player = join(net)
    drop(net, "up", Kind.HEARTBEAT)
    player.act(f"tells {MAX_UNACKNOWLEDGED + 1}")
    assert "acknowledges no tells" in goodbye(net, player, within=3).detail


@pytest.fixture
def talkative(monkeypatch):
    """Makes the game "talkative", which tells every player some texts of this length at each tick."""

    def install(each_tick, length):
        def step(self, tick, commands):
            texts = (f"{tick}.{number}".ljust(length, "!") for number in range(each_tick))
            return [Tell(player, text) for text in texts for player in self.log]

        rules = type("Talkative", (ProbeRules,), {"step": step})
        monkeypatch.setitem(PROBES, "talkative", replace(PROBE, name="talkative", rules=rules))

    return install


@pytest.mark.parametrize(
    ("link", "each_tick", "length"),
    [
        ("delay 75ms", 2, 10),
        ("delay 75ms", 2, 255),
        ("delay 300ms", 10, 10),
        ("delay 75ms loss 30%", 2, 40),
        ("delay 75ms outage 3s 8s", 2, 10),
    ],
)
def test_a_game_that_tells_a_lot_gets_no_healthy_client_evicted(talkative, link, each_tick, length):
    talkative(each_tick, length)
    net = network(link, game="talkative", period=0.03)
    player = join(net)
    net.run(20)
    assert not player.client.goodbye
    told = [text.rstrip("!") for text in tells(player)]
    assert told == [f"{1 + n // each_tick}.{n % each_tick}" for n in range(len(told))]
    assert len(told) > each_tick * 18 / 0.03


@pytest.mark.parametrize("count", [20, 2000])
@pytest.mark.parametrize("ending", ["leave", "finish", "shutdown"])
def test_every_queued_tell_arrives_however_the_connection_ends(ending, count):
    for seed in SEEDS:
        net = network("delay 75ms loss 10%", seed, game="every", period=1)
        player = join(net)
        (connection,) = net.server.connections.values()
        player.act(f"tells {count}")
        if ending == "finish":
            player.act("finish")
        assert net.run(5, until=lambda c=connection: c.tells)
        if ending != "finish":
            player.leave() if ending == "leave" else net.shut_down()
        assert not goodbye(net, player).link_lost
        assert tells(player) == [f"tell {number}" for number in range(count)]


def test_a_client_of_the_first_revision_gets_queued_tells_in_snapshots_alone(monkeypatch):
    monkeypatch.setattr(handshake, "REVISION", 0)
    net = network("delay 75ms", period=1)
    player, unknown_to_it = join(net), record(net, "down", Kind.TELLS)
    (connection,) = net.server.connections.values()
    player.act("tells 20")
    net.run(5, until=lambda: connection.tells)
    player.leave()
    goodbye(net, player)
    assert (len(tells(player)), unknown_to_it) == (20, [])
