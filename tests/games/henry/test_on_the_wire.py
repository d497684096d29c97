"""henry on the real engine, in virtual time."""

from netsim.lab.network import Network
from netsim.link.grammar import parse_two_way
from udpgame import Moment, Told
from udpgame.protocol.handshake import Request
from udpgame.server.events import RoomFailed
from udpgame.server.settings import Settings


def network(link="", **options):
    return Network(Settings("1", "henry", {"henry": {"wait": 1, **options}}), parse_two_way(link))


def view(peer):
    return peer.client.welcomed and peer.client.moment and peer.client.moment.view


def playing(peer):
    return view(peer) and view(peer).eater(peer.client.welcome.id)


def test_no_click_is_lost_or_doubled_on_a_bad_link_and_the_33rd_is_refused_once():
    net = network("loss 30% delay 30ms 25ms duplicate 20%", wait=10, period=0.5)
    ada, _ = net.join(Request(name="ada")), net.join(Request(name="bo"))
    assert net.run(20, until=lambda: playing(ada))
    far_side = 0 if playing(ada).position.real > 500 else 1000
    for y in range(33):
        ada.act(f"goto {far_side} {y}")
        net.run(0.07)
    net.run(4)
    assert playing(ada).waypoints == tuple(complex(far_side, y) for y in range(32))
    assert len([event for event in ada.events if isinstance(event, Told)]) == 1


def test_a_lone_player_gets_a_bot_for_one_game_and_a_latecomer_plays_the_next():
    net = network("loss 30%")
    ada = net.join(Request(name="ada"))
    assert net.run(10, until=lambda: playing(ada))
    assert len(view(ada).eaters) == 2
    bo = net.join(Request(name="bo"))
    assert net.run(120, until=lambda: playing(bo))
    watched = [
        event.view for event in bo.events if isinstance(event, Moment) and not event.view.games_finished
    ]
    assert watched and all(len(seen.eaters) == 2 and not seen.eater(3) for seen in watched)
    assert [eater.id for eater in view(bo).eaters] == [1, 3]
    assert sum(score for _, score in view(bo).table) == 10


def test_a_room_that_all_left_during_a_game_gives_the_next_player_the_whole_wait():
    net = network(wait=5)
    ada = net.join(Request(name="ada"))
    assert net.run(10, until=lambda: playing(ada))
    ada.leave()
    net.run(3)
    bo = net.join(Request(name="bo"))
    assert net.run(1, until=lambda: view(bo))
    assert (view(bo).eaters, view(bo).waited_ticks, len(view(bo).waiting)) == ((), 1, 1)
    assert not any(isinstance(event, RoomFailed) for event in net.server_events)
