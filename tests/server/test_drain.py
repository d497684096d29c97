import pytest

from netsim.link.grammar import parse_two_way
from tests.virtual import DEAD, goodbye, join, network, notes, of_type, refusal
from udpgame import Reconnected
from udpgame.protocol.handshake import Request


def test_players_play_on_nobody_new_gets_in_and_the_last_to_leave_ends_it():
    net = network(bots=2)
    ada, bo, watcher = join(net), join(net, room="den"), join(net, role="watch")
    net.drain()
    for role in ("play", "watch", "browse"):
        assert "admits nobody new" in refusal(net, role=role)
    bo.act("finish")
    net.run(60)
    ada.act("note 7")
    net.run(1)
    assert notes(ada) == [7] and not net.server.finished
    ada.act("finish")
    assert (goodbye(net, ada).reason, goodbye(net, ada).score) == ("finished", 1)
    assert goodbye(net, watcher).reason == "shutdown"
    assert net.run(1, until=lambda: net.server.finished)


@pytest.mark.parametrize("vanished", [False, True])
def test_it_waits_for_nobody_who_is_not_there(vanished):
    net = network()
    if vanished:
        join(net).relink(DEAD)
    net.drain()
    assert net.run(13 if vanished else 0.2, until=lambda: net.server.finished)


@pytest.mark.parametrize(("seconds", "rejoins"), [(4, 0), (12, 1)])
def test_a_player_who_reconnects_is_not_new(seconds, rejoins):
    net, link = network(), parse_two_way("delay 40ms")
    join(net)
    ada = net.join(Request(name="ada"), link=link, reconnect=True)
    net.run(1)
    net.drain()
    ada.relink(DEAD)
    net.run(seconds)
    ada.relink(link)
    net.run(3)
    ada.act("note 1")
    net.run(1)
    assert (notes(ada), len(of_type(ada.events, Reconnected))) == ([1], rejoins)
