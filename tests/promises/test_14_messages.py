"""A reliable message arrives once and in order. A player who is removed is told so, and stays out."""

import pytest

from netsim.lab.network import SERVER_CLOCK
from netsim.link.grammar import parse_two_way
from tests.virtual import BAD_LINKS, DEAD, drop, goodbye, join, moments, network, of_type, record
from udpgame import Reconnected
from udpgame.client import handshake
from udpgame.protocol.handshake import Request
from udpgame.protocol.reliable import MAX_MESSAGE, MAX_UNACKNOWLEDGED, Message
from udpgame.protocol.wire import Kind, Rejected
from udpgame.server import admission
from udpgame.server.events import Joined

ECHO = 200


def echoing(net):
    net.server.handlers[ECHO] = lambda sender, body, now: sender.send_message(Message(ECHO, body), now)
    return net


def send(peer, number, padding=0, kind=ECHO):
    accepted = peer.core.send_message(Message(kind, {"n": number, "padding": "x" * padding}), peer.now)
    peer.flush()
    return accepted


def push(net, numbers, padding=0):
    [connection] = net.server.connections.values()
    for number in numbers:
        connection.send_message(
            Message(ECHO, {"n": number, "padding": "x" * padding}), net.now + SERVER_CLOCK
        )
    return connection


def received(peer):
    return [message.body["n"] for message in of_type(peer.events, Message)]


@pytest.mark.parametrize("link", BAD_LINKS)
@pytest.mark.parametrize("role", ["play", "browse"])
def test_messages_cross_once_and_in_order_both_ways(link, role):
    net = echoing(network(BAD_LINKS[link]))
    peer = join(net, role=role)
    for number in range(40):
        assert send(peer, number, padding=number * 137 % 700)
        net.run(number % 3 / 10)
    assert net.run(90, until=lambda: len(received(peer)) >= 40)
    net.run(3)
    assert received(peer) == list(range(40))


def test_nothing_is_sent_while_there_is_nothing_to_say():
    net = echoing(network("delay 50ms"))
    up, down = record(net, "up", Kind.MESSAGES), record(net, "down", Kind.MESSAGES)
    peer = join(net)
    net.run(3)
    assert up == down == []
    send(peer, 1)
    net.run(5)
    assert (len(up), len(down), received(peer)) == (2, 2, [1])


def test_a_backlog_of_messages_keeps_the_queue_short_on_a_narrow_link():
    net = network("delay 50ms rate 30kbit 28", period=1 / 30)
    net.server.rooms.get("main").simulation.rules.padding = 250
    peer = join(net)
    net.run(5)
    push(net, range(100), padding=200)
    before = len(moments(peer))
    longest = max(net.run(0.05) or peer.down.queue_empty_at - net.now for _ in range(500))
    assert received(peer) == list(range(100))
    assert longest < 1 and len(moments(peer)) - before > 100


def test_a_bad_or_unknown_message_does_not_hold_up_the_next():
    def refuse(sender, body, now):
        raise Rejected("malformed")

    net = echoing(network())
    net.server.handlers[ECHO + 1] = refuse
    peer = join(net)
    for number, kind in enumerate([ECHO, ECHO + 1, ECHO + 2, ECHO]):
        send(peer, number, kind=kind)
    net.run(1)
    assert (received(peer), net.server.counters.rejections) == ([0, 3], {"malformed": 1})


def test_each_end_s_queue_is_bounded():
    net = network()
    peer = join(net)
    drop(net, "up", Kind.MESSAGES)
    assert [send(peer, 0) for _ in range(MAX_UNACKNOWLEDGED + 1)][-2:] == [True, False]
    with pytest.raises(ValueError, match="over the limit"):
        push(net, [0], padding=MAX_MESSAGE)
    push(net, range(MAX_UNACKNOWLEDGED + 1))
    assert goodbye(net, peer).detail == "the client acknowledges no messages"


def test_messages_that_are_owed_come_before_the_goodbye():
    net = network("delay 50ms")
    peer = join(net)
    drop(net, "down", Kind.MESSAGES, times=3)
    net.server.remove(push(net, range(5), padding=600), "removed", net.now + SERVER_CLOCK)
    assert (goodbye(net, peer).detail, received(peer)) == ("removed", [0, 1, 2, 3, 4])


def test_an_end_of_an_earlier_revision_is_sent_none(monkeypatch):
    net = network()
    up, down = record(net, "up", Kind.MESSAGES), record(net, "down", Kind.MESSAGES)
    monkeypatch.setattr(handshake, "REVISION", 1)
    old = join(net)
    push(net, [1])
    monkeypatch.undo()
    monkeypatch.setattr(admission, "REVISION", 1)
    assert not send(old, 1) and not send(join(net), 1)
    net.run(2)
    assert up == down == []


@pytest.mark.parametrize("outage", [0, 4, 60])
def test_a_removed_player_is_told_and_stays_out_even_if_the_goodbye_is_lost(outage):
    net = network("delay 40ms")
    peer = net.join(Request(), reconnect=True)
    net.run(2)
    peer.act("note 1")
    net.run(1)
    peer.relink(DEAD)
    net.server.remove(push(net, []), "the host removed you", net.now + SERVER_CLOCK)
    net.run(outage)
    peer.relink(parse_two_way("delay 40ms"))
    net.run(30)
    ending = peer.core.goodbye
    assert (ending.reason, ending.score, ending.detail) == ("shutdown", 1, "the host removed you")
    assert len(of_type(net.server_events, Joined)) == 1
    assert not (of_type(peer.events, Reconnected) or net.server.connections)
