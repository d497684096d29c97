"""crash through the real engine, in virtual time."""

import random

import pytest

from tests.virtual import BAD_LINKS, join, network, of_type
from udpgame.games import Moment
from udpgame.games.crash import GAME
from udpgame.server.events import RoomFailed


def phase(peer):
    return peer.client.moment.view.phase


def test_players_are_grouped_into_rounds_of_five_with_different_names():
    net = network(game="grid")
    peers = [join(net, name=name, game="crash") for name in "abacdef"]
    assert [peer.client.welcome.room[-1] for peer in peers] == list("1121112")


@pytest.mark.parametrize("seed", range(3))
def test_a_turn_and_a_bomb_in_one_tick_both_happen_once_on_a_lossy_link(seed):
    net = network(BAD_LINKS["loss"], seed, game="grid")
    peer = join(net, game="crash")
    assert net.run(20, until=lambda: phase(peer) == "driving")
    turn = "up" if peer.client.moment.view.car(1).box.y > 10 else "down"
    peer.act(turn)
    peer.act("bomb")
    assert net.run(2, until=lambda: not peer.client.moment.pending)
    car = peer.client.moment.view.car(1)
    assert (car.heading, car.bombs) == (turn, 0)


def test_a_bot_plays_a_round_against_the_servers_and_asks_for_another_round():
    net = network("delay 30ms loss 10%", game="grid")
    peer, bot = join(net, game="crash"), GAME.bot(random.Random(1))

    def drive(event):
        if isinstance(event, Moment) and (action := bot(event)):
            peer.act(action)

    peer.on_event = drive
    assert net.run(200, until=lambda: phase(peer) == "over")
    last = peer.client.moment
    assert all(last.name(car.id).endswith("-bot") for car in last.view.cars if not car.human)
    assert net.run(20, until=lambda: phase(peer) == "driving")
    assert [car.health for car in peer.client.moment.view.cars] == [100] * 5
    assert not of_type(net.server_events, RoomFailed)
