from itertools import pairwise

import pytest

from netsim.link.grammar import parse_two_way
from tests.virtual import DEAD, drop, join, network, notes, record
from udpgame.protocol.wire import Kind


def gaps(sent):
    return [later - earlier for (earlier, _), (later, _) in pairwise(sent)]


def test_a_keystroke_survives(bad_networks):
    for net in bad_networks():
        player = join(net)
        for number in range(15):
            player.act(f"note {number}")
            assert net.run(8, until=lambda player=player: not player.client.commands.pending)
        assert notes(player) == list(range(15))


@pytest.mark.parametrize("game", ["every", "lockstep"])
def test_games_that_need_every_input_get_each_once(bad_networks, game):
    for net in bad_networks(game=game):
        player = join(net)
        for number in range(30):
            player.act(f"note {number}")
            net.run(0.03)
        assert net.run(60, until=lambda player=player: not player.client.commands.pending)
        assert notes(player) == list(range(30))


def test_more_actions_than_a_command_can_restate_wait_their_turn():
    net = network("delay 50ms loss 20%", game="every")
    player = join(net)
    for number in range(200):
        player.act(f"note {number}")
    net.run(10)
    assert notes(player) == list(range(200))


def test_it_is_sent_at_once_and_on_a_clean_link_only_once():
    net = network("delay 50ms", period=1)
    player = join(net)
    for _ in range(20):
        sent = record(net, "up", Kind.COMMAND)
        pressed = net.now
        player.act("note 1")
        net.run(0.33)
        assert [time for time, _ in sent] == [pressed]


def test_on_a_clean_link_it_is_repeated_once_the_answer_is_overdue():
    net = network("delay 50ms")
    player = join(net)
    drop(net, "up", Kind.COMMAND, times=1)
    sent = record(net, "up", Kind.COMMAND)
    player.act("note 1")
    net.run(1)
    assert notes(player) == [1]
    assert 0.1 < gaps(sent)[0] < 0.25


def test_under_loss_it_is_repeated_quickly_then_every_20_ms_and_backs_off_after_a_second():
    net = network("delay 50ms loss 20%")
    player = join(net)
    net.run(10)
    player.relink(DEAD)
    sent = record(net, "up", Kind.COMMAND)
    player.act("note 1")
    net.run(6)
    assert gaps(sent)[:45] == pytest.approx([0.015] * 5 + [0.02] * 40, abs=0.001)
    assert gaps(sent)[-1] == pytest.approx(0.5)
    player.relink(parse_two_way())
    net.run(1)
    assert notes(player) == [1]


def test_a_receipt_stops_the_repeats_long_before_a_slow_tick():
    net = network("delay 20ms", period=30)
    player = join(net, delivery="repeat")
    sent = record(net, "up", Kind.COMMAND)
    player.act("note 1")
    net.run(20)
    assert 2 <= len(sent) <= 3
    assert player.client.commands.pending


def test_with_delivery_once_a_lost_keystroke_stays_lost():
    net = network()
    player = join(net, delivery="once")
    drop(net, "up", Kind.COMMAND, times=1)
    player.act("note 1")
    net.run(3)
    assert notes(player) == []
