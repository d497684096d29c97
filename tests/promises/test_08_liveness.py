import pytest

from netsim.link.grammar import parse_two_way
from tests.virtual import DEAD, goodbye, join, network, record
from udpgame.protocol.wire import Kind


@pytest.mark.parametrize("period", [0.5, 60])
def test_an_idle_player_stays_whatever_the_period(bad_networks, period):
    for net in bad_networks(period=period):
        player = join(net)
        net.run(40)
        assert player.client.goodbye is None
        assert net.server.counters.evictions == 0


def test_heartbeats_flow_both_ways_under_a_short_timeout():
    net = network(period=60, timeout=0.5)
    player = join(net)
    up, down = record(net, "up", Kind.HEARTBEAT), record(net, "down", Kind.HEARTBEAT)
    net.run(10)
    assert min(len(up), len(down)) >= 95
    assert player.client.goodbye is None


def test_a_silent_client_is_evicted_at_the_timeout_and_its_cell_freed():
    net = network(game="grid", size=1)
    join(net).running = False
    net.run(9.5)
    assert net.server.counters.evictions == 0
    net.run(0.7)
    assert net.server.counters.evictions == 1
    assert join(net).client.welcome.id == 2


def test_an_outage_shorter_than_the_timeout_is_survived_and_reported():
    net = network()
    player = join(net)
    player.relink(DEAD)
    net.run(9)
    assert player.client.link(player.now).stalled
    player.relink(parse_two_way())
    net.run(10)
    assert not player.client.link(player.now).stalled
    assert player.client.goodbye is None


def test_an_evicted_client_that_comes_back_is_told():
    net = network()
    player = join(net)
    player.relink(DEAD)
    net.run(12)
    player.relink(parse_two_way())
    said = goodbye(net, player)
    assert (said.reason, said.link_lost) == ("timeout", False)


def test_a_pause_of_the_server_evicts_nobody_and_runs_no_burst_of_ticks():
    net = network()
    player = join(net)
    before = player.client.moment.tick
    net.pause_server(12)
    net.run(12.05)
    assert player.client.moment.tick - before <= 2
    assert net.server.counters.ticks_skipped in (118, 119, 120)
    net.run(20)
    assert net.server.counters.evictions == 0
    assert player.client.goodbye is None


@pytest.mark.parametrize("pause", [0.05, 0.12, 0.19, 0.3])
def test_nor_does_a_short_pause_under_the_shortest_timeout(pause):
    net = network(timeout=0.1)
    join(net)
    net.pause_server(pause)
    net.run(1)
    assert net.server.counters.evictions == 0
