"""maze on the real engine, in virtual time."""

import random

import pytest

from netsim.lab.network import Network
from netsim.link.grammar import parse_two_way
from tests.games.maze.room import CORRIDOR
from udpgame import ConnectError, Goodbye, Moment, Told
from udpgame.games.maze import GAME
from udpgame.games.maze.bot import Teammate
from udpgame.games.maze.mazefile import parse_maze
from udpgame.protocol.channel import HEADER
from udpgame.protocol.handshake import Request
from udpgame.protocol.wire import TAG_SIZE, Kind
from udpgame.server.events import Scored
from udpgame.server.settings import Settings


def network(link="", seed="1", **options):
    return Network(Settings(seed, "maze", {"maze": options}), parse_two_way(link))


def of(kind, events):
    return [event for event in events if isinstance(event, kind)]


def drive(peer, bot):
    def on_event(event):
        peer.events.append(event)
        if isinstance(event, Moment) and (move := bot(peer.client.moment)):
            peer.act(move)

    peer.on_event = on_event
    return peer


def everything_sent_to_a_player(seed, drawing):
    """The bodies of the datagrams to a player who stays put, while two others hunt."""
    net, bodies = network(seed=seed, file=parse_maze(drawing.encode()), spectators=True), []
    ada = drive(net.join(Request(name="ada")), lambda moment: None if moment.pending else "stay")
    for number in range(2):
        drive(net.join(Request(name=f"rival {seed}")), GAME.bot(random.Random(number)))
    net.join(Request(name="watcher", role="watch"))

    def tap(peer, direction, datagram, fates):
        if peer is ada and direction == "down" and datagram[0] != Kind.CHALLENGE:
            bodies.append((datagram[0], datagram[HEADER.size : -TAG_SIZE]))

    net.taps.append(tap)
    net.run(2)
    return of(Moment, ada.events)[-1].view.cells, bodies


def test_no_datagram_to_a_player_holds_more_than_its_view():
    """If the map, the place, the gem and the rivals all differ, and no byte does, none of them was sent."""
    short = "\n".join(["#" * 30, " " * 30, "#" * 30])
    long = "\n".join(["secret", "#" * 400, " " * 400, "#" * 400, "more-secrets"])
    view, bodies = everything_sent_to_a_player("1", short)
    assert view == "###   ###" and len(bodies) > 150
    assert everything_sent_to_a_player("2", long) == (view, bodies)
    assert everything_sent_to_a_player("2", long.replace("#", "="))[1] != bodies


@pytest.mark.parametrize("link", ["loss 30%", "loss 30% delay 30ms 20ms duplicate 20%"])
def test_gems_and_messages_arrive_exactly_once_on_a_bad_link(link):
    net, team = network(link, size=(7, 5)), []
    peers = [drive(net.join(Request("ada", "t")), Teammate(random.Random(n), team)) for n in range(2)]
    assert net.run(
        120, until=lambda: len(of(Scored, net.server_events)) >= 3 and of(Told, peers[0].events)[2:]
    )
    net.run(2)
    peers[0].leave()
    assert net.run(10, until=lambda: peers[0].client.goodbye)

    gems = [moment.view.gems for moment in of(Moment, peers[0].events)]
    assert gems == sorted(gems) and set(gems) == set(range(int(peers[0].client.goodbye.score) + 1))
    assert [told.text[:11] for told in of(Told, peers[0].events)] == [
        "Welcome, ad",
        "Challenge 1",
        "Challenge 2",
    ]
    moves = [moment.view.moves for moment in of(Moment, peers[0].events)]
    assert set(moves) == set(range(peers[0].client.commands.taken + 1))
    assert net.down.measured_loss > 0.25


def test_the_reason_for_an_ending_survives_loss():
    net = network("loss 30%", file=parse_maze(CORRIDOR.encode()))
    ada = net.join(Request(name="ada"))
    assert net.run(10, until=lambda: of(Moment, ada.events))
    ada.act("north")
    net.run(10)
    assert [(bye.reason, bye.detail) for bye in of(Goodbye, ada.events)] == [
        ("killed", "walked north into a wall")
    ]


def test_a_spectator_gets_the_largest_maze_through_loss_and_only_if_allowed():
    closed, open_ = network(), network("loss 30%", size=(512, 512), spectators=True, period=0.1)
    refused, watcher = (net.join(Request(name="eve", role="watch")) for net in (closed, open_))
    closed.run(1)
    assert "maze.spectators=true" in str(*of(ConnectError, refused.events))
    assert open_.run(60, until=lambda: of(Moment, watcher.events))
    assert len(of(Moment, watcher.events)[0].view.layout.rows) == 512
