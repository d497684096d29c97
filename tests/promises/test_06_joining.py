import pytest

from tests.virtual import STRANGER, drop, goodbye, join, network, of_type, record, refusal
from udpgame.protocol.handshake import Request
from udpgame.protocol.wire import Kind
from udpgame.server.events import Joined


def joins(net):
    return len(of_type(net.server_events, Joined))


def test_a_handshake_on_a_bad_link_makes_one_player(bad_networks):
    for net in bad_networks():
        ids = [join(net).client.welcome.id for _ in range(4)]
        net.run(2)
        assert ids == [1, 2, 3, 4]
        assert joins(net) == 4


def test_repeated_handshakes_draw_no_cell():
    def cells(lost_welcomes):
        net = network(game="grid", seed=3)
        drop(net, "down", Kind.WELCOME, times=lost_welcomes)
        return [join(net).client.welcome.info for _ in range(3)]

    assert cells(5) == cells(0)


@pytest.mark.parametrize("delay", [0, 5, 19, 25, 45, 500])
def test_a_late_join_never_brings_back_a_player_who_left(delay):
    net = network()
    sent = record(net, "up")
    player = join(net)
    player.leave()
    goodbye(net, player)
    net.run(delay)
    for _, datagram in sent[:]:
        net.deliver(datagram, player.address)
        net.deliver(datagram, STRANGER)
    net.run(1)
    assert joins(net) == 1
    assert not net.server.connections


def test_a_late_copy_of_a_refused_join_seats_nobody_once_there_is_space():
    net = network(game="grid", size=1)
    first = join(net)
    sent = record(net, "up", Kind.JOIN)
    assert "full" in refusal(net)
    first.leave()
    goodbye(net, first)
    net.deliver(sent[0][1], net.nodes[1].address)
    assert joins(net) == 1


@pytest.mark.parametrize("lost", [("up", Kind.JOIN), ("down", Kind.WELCOME)])
def test_an_address_may_change_in_mid_handshake(lost):
    net = network("delay 10ms")
    dropped = drop(net, *lost, times=1)
    player = net.join(Request())
    net.run(1, until=lambda: dropped)
    player.roam("10.5.5.5", 999)
    net.run(3)
    assert player.client.moment.tick > 20
    assert joins(net) == 1
