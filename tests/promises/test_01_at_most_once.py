from itertools import permutations

import pytest

from tests.virtual import drop, goodbye, join, moments, network, notes
from udpgame.protocol.wire import Kind


def test_commands_run_at_most_once_and_in_order(bad_networks):
    for net in bad_networks():
        player = join(net)
        for number in range(1, 121):
            player.act(f"note {number}")
            net.run(0.07)
        net.run(5)
        ran = notes(player)
        assert ran == sorted(set(ran))
        assert ran[-1] == 120
        assert len(ran) > 30


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_the_highest_in_a_tick_runs_whatever_the_order_of_arrival(order):
    net = network(period=1)
    player = join(net)
    held = drop(net, "up", Kind.COMMAND)
    for number in (1, 2, 3):
        player.act(f"note {number}")
    for index in order:
        net.deliver(held[index], player.address)
    net.run(3)
    assert notes(player) == [3]


def test_a_command_that_comes_after_a_higher_one_has_run_is_dropped():
    net = network()
    player = join(net)
    held = drop(net, "up", Kind.COMMAND, times=1)
    player.act("note 1")
    player.act("note 2")
    net.run(1)
    net.deliver(held[0], player.address)
    net.run(1)
    assert notes(player) == [2]


@pytest.mark.parametrize("game", ["latest", "every", "lockstep"])
def test_numbers_wrap_round(game):
    net = network("delay 20ms 15ms duplicate 30%", game=game)
    player = join(net)
    start = 2**32 - 3
    (connection,) = net.server.connections.values()
    commands = player.client.commands
    connection.received = connection.ran = commands.taken = commands.sent = commands.ack = start
    for number in range(6):
        player.act(f"note {number}")
        net.run(0.4)
    assert notes(player) == [0, 1, 2, 3, 4, 5]
    assert moments(player)[-1].ack == start + 6


def test_a_player_who_rejoins_from_the_same_address_starts_again_at_1():
    net = network()
    first = join(net, ip="10.9.9.9")
    for _ in range(50):
        first.act("note 0")
    first.leave()
    goodbye(net, first)
    again = join(net, ip="10.9.9.9")
    assert again.act("note 7") == 1
    net.run(1)
    assert notes(again) == [7]
