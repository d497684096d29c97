import pytest

from tests.virtual import drop, goodbye, join, moments, network, of_type
from udpgame import Told
from udpgame.protocol.wire import Kind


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
    assert connection.tells == []


def test_a_client_that_acknowledges_no_tells_cannot_fill_the_server():
    net = network(game="every")
    player = join(net)
    drop(net, "up", Kind.HEARTBEAT)
    for number in range(250):
        player.act(f"tell {number}")
    assert "acknowledges no tells" in goodbye(net, player, within=3).detail
