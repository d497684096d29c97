"""The whole engine, on simulated links."""

import random
from dataclasses import replace

import pytest

from netsim.lab.network import Network
from netsim.link.grammar import parse_two_way
from tests.games.shooter.room import EMPTY_LEVEL, Room
from udpgame.games import Moment
from udpgame.games.shooter import GAME, world
from udpgame.games.shooter.levels import Level, Spawn
from udpgame.protocol.handshake import Request
from udpgame.server.settings import Settings


def network(link, bots=0, seed=1, **options):
    settings = Settings(game="shooter", bots=bots, options={"shooter": options})
    return Network(settings, parse_two_way(link), seed)


def views(peer):
    return [event.view for event in peer.events if isinstance(event, Moment)]


def joined(net, name="ann"):
    peer = net.join(Request(name=name))
    assert net.run(10, until=lambda: views(peer))
    return peer


@pytest.mark.parametrize("seed", range(3))
def test_the_bot_finishes_level_one_alone(seed):
    ends = (view for view in Room(seed=str(seed)).play_with_bots(seed) if view.phase in ("cleared", "defeat"))
    assert next(ends).phase == "cleared"


def finishes_level_one(link, seed):
    net, bot, phases = network(link, seed=seed), GAME.bot(random.Random(1)), set()
    peer = joined(net)

    def fly(event):
        if isinstance(event, Moment):
            phases.add(event.view.phase)
            if action := bot(event):
                peer.act(action)

    peer.on_event = fly
    assert net.run(300, until=lambda: phases & {"cleared", "defeat"})
    return "defeat" not in phases


def test_the_bot_usually_finishes_level_one_on_a_bad_link():
    """It loses about one game in six there, so one seed would test only its luck."""
    assert sum(finishes_level_one("delay 100ms 20ms loss 30%", seed) for seed in range(1, 6)) >= 3


def test_a_field_at_every_cap_with_four_ships_goes_in_one_datagram():
    rules = Room(0, levels=(EMPTY_LEVEL,)).rules
    game = replace(GAME, rules=lambda setup: rules)
    net = Network(Settings(game="shooter"), parse_two_way(""), find_game=lambda name: game)
    peers = [joined(net, name) for name in "abcd"]
    field = rules.field
    for _ in range(200):
        if carrier := field.add_enemy("dart", 70, 35, -1):
            carrier.drop = "power"
            field.destroy(carrier)
        field.add_bullet(50, 5, 0, 0)
        field.add_shot("shot", 1, 30, 5, 0, 0)
    sizes = []
    net.taps.append(lambda peer, way, datagram, fates: sizes.append(len(datagram)))
    net.run(GAME.period * 1.5)
    view = views(peers[0])[-1]
    assert (len(view.ships), len(view.things)) == (4, 128)
    assert 1107 < max(sizes) <= 1200


def test_no_level_can_pass_the_caps_and_no_enemy_is_lost_to_them():
    horde = tuple(Spawn(0, kind, 19.5, -1, "power") for _ in range(30) for kind in ("hunter", "mine"))
    room, seen = Room(4, levels=(Level("Horde", "moon", horde, "leviathan", 10),)), set()
    while room.rules.phase != "boss":
        for ship in room.rules.ships.values():
            ship.immune_ticks = 2
        room.wait(1)
        field = room.rules.field
        seen |= {enemy.id for enemy in field.enemies}
        assert len(field.enemies) + len(field.blasts) <= world.MAX_ENEMIES
        assert len(room.snapshot().shared) <= 1107
    assert len(seen) == len(horde) + 1


def test_every_flip_and_release_arrives_through_heavy_loss():
    net = network("delay 50ms 30ms loss 50%", levels=(EMPTY_LEVEL,))
    peer = joined(net)
    for _ in range(7):
        for action in ("steer 1 0", "flip", "trigger 1", "steer 0 0", "trigger 0"):
            peer.act(action)
            net.run(0.02)
    peer.act("shield")
    net.run(3)
    *_, earlier, last = views(peer)
    assert (last.ships[0].facing, last.ships[0].x, last.things) == ("left", earlier.ships[0].x, ())
    assert last.ships[0].shield


def test_a_held_key_goes_nearly_as_far_through_loss():
    def distance(link):
        net = network(link, levels=(EMPTY_LEVEL,))
        peer = joined(net)
        for wait in [0.5] + [1 / 30] * 45:
            peer.act("right")
            net.run(wait)
        net.run(2)
        return views(peer)[-1].ships[0].x - 10

    assert distance("delay 40ms 10ms loss 30%") == pytest.approx(distance(""), rel=0.1)


def test_humans_replace_bots_and_a_fifth_gets_another_room():
    net = network("", bots=4)
    first = joined(net)
    net.run(1)
    assert len(views(first)[-1].ships) == 4
    others = [joined(net, name) for name in "bcd"]
    assert max(len(view.ships) for view in views(first)) == 4
    assert {ship.id for ship in views(others[-1])[-1].ships} == {1, 5, 6, 7}
    fifth = net.join(Request(name="e", game="shooter"))
    assert net.run(5, until=lambda: views(fifth))
    assert fifth.client.welcome.room != first.client.welcome.room
