"""Everyone who keeps trying gets back, once, with their standing."""

from dataclasses import replace
from itertools import pairwise

import pytest

from netsim.link.grammar import parse_two_way
from tests.virtual import BAD_LINKS, DEAD, drop, goodbye, network, notes, of_type, record
from udpgame import Goodbye, Paused, Reconnected, Reconnecting
from udpgame.protocol.channel import MAX_BODY
from udpgame.protocol.handshake import Refused, Request
from udpgame.protocol.messages import Welcome
from udpgame.protocol.resumption import Resume
from udpgame.protocol.wire import Kind
from udpgame.server.events import Departed, Joined
from udpgame.server.resumption import Resumptions
from udpgame.server.settings import Limits

LINK = parse_two_way("delay 40ms")


def join(net, pause_after=float("inf"), points=0, **request):
    peer = net.join(Request(**request), link=LINK, reconnect=True, pause_after=pause_after)
    assert net.run(5, until=lambda: peer.client.welcomed)
    for number in range(points):
        peer.act(f"note {number}")
        net.run(0.3)
    return peer


def outage(net, peer, seconds, link=DEAD):
    peer.relink(link)
    net.run(seconds)
    peer.relink(LINK)


def back(net, peer, within):
    assert net.run(within, until=lambda: of_type(peer.events, Reconnected))
    [event] = of_type(peer.events, Reconnected)
    return event


@pytest.mark.parametrize("link", [DEAD, parse_two_way("loss 100%", up="delay 40ms")])
@pytest.mark.parametrize("seconds", [1.3, 4, 9])
def test_an_outage_shorter_than_the_timeout_costs_nothing(seconds, link):
    net = network()
    ada = join(net, points=2)
    outage(net, ada, seconds, link)
    net.run(20)
    assert notes(ada) == [0, 1]
    assert len(of_type(net.server_events, Joined)) == 1
    assert not of_type(ada.events, Reconnecting | Reconnected)


def test_a_handshake_that_gets_through_first_does_not_replace_the_connection():
    net = network()
    ada, refusals = join(net, points=1), record(net, "down", Kind.REFUSED)
    for kind in (Kind.SNAPSHOT, Kind.HEARTBEAT):
        drop(net, "down", kind)
    net.run(6)
    del net.taps[1:]
    net.run(10)
    assert refusals
    assert notes(ada) == [0]
    assert not of_type(net.server_events, Departed)


@pytest.mark.parametrize("seconds", [12, 30, 600])
def test_after_a_long_outage_the_player_is_back_with_the_stored_score_and_the_standing(seconds):
    net = network()
    ada = join(net, name="ada", room="den", identity="sesame", points=1)
    ada.act("note 2")
    outage(net, ada, seconds)
    previous = back(net, ada, within=2).previous
    assert (previous.reason, previous.score, previous.link_lost) == ("timeout", 2, False)
    ada.leave()
    assert goodbye(net, ada).tally == ({"name": "ada", "score": 2, "rounds": 2},)
    assert net.server.counters.evictions == 1


@pytest.mark.parametrize("down", [0.1, 1, 4, 60])
@pytest.mark.parametrize("politely", [False, True])
def test_every_role_is_back_in_its_room_within_3_s_of_a_restart(politely, down):
    net = network()
    requests = [{}, {"room": "den"}, {"room": "den", "role": "watch"}, {"game": "every"}, {"role": "browse"}]
    peers = [join(net, **request) for request in requests]
    places = [(peer.client.welcome.room, bool(peer.client.welcome.id)) for peer in peers]
    if politely:
        peers[0].running = False  # So that the server takes its whole 2 s, and refuses the others meanwhile.
        net.shut_down()
        net.run(2.1)
        peers[0].running = True
        peers[0].flush()
    net.kill_server()
    net.run(down)
    net.start_server()
    net.run(3)
    welcomes = [back(net, peer, within=0).welcome for peer in peers]
    assert [(welcome.room, bool(welcome.id)) for welcome in welcomes] == places
    assert all(peer.client.moment for peer in peers[:-1])


@pytest.mark.parametrize("link", BAD_LINKS.values(), ids=BAD_LINKS)
def test_a_restart_on_a_bad_link_makes_one_player(link):
    net = network()
    ada = join(net, room="den")
    ada.relink(parse_two_way(link))
    net.kill_server()
    net.start_server()
    back(net, ada, within=30)
    assert len(net.server.rooms.get("den").players) == 1


@pytest.mark.parametrize(("count", "limit", "restart"), [(64, 64, True), (64, 64, False), (1000, 1000, True)])
def test_a_crowd_behind_one_address_all_gets_back(count, limit, restart):
    net = network(period=1, limits=Limits(connections_per_address=limit))
    peers = []
    for port in range(count):
        request = Request(room=f"r{port % 4}", role="play" if port < 64 else "watch")
        peers.append(net.join(request, link=LINK, reconnect=True))
        peers[-1].roam("192.0.2.1", port)
    assert net.run(5, until=lambda: len(net.server.connections) == count)
    net.run(0.5)
    if restart:
        net.kill_server()
        net.start_server()
    else:  # The server still hears them, so their old connections fill the address's limit.
        for peer in peers:
            peer.relink(parse_two_way("loss 100%", up="delay 40ms"))
        net.run(17)
        for peer in peers:
            peer.relink(LINK)
    net.run(3)
    assert all(of_type(peer.events, Reconnected) for peer in peers)
    assert len(net.server.connections) == count


def test_a_silent_server_is_asked_less_and_less_often_and_for_ever():
    net = network()
    ada, hellos = join(net), record(net, "up", Kind.HELLO)
    net.kill_server()
    net.run(3600)
    gaps = [later - earlier for (earlier, _), (later, _) in pairwise(hellos)]
    assert gaps[0] <= 0.2 < 0.8 < min(gaps[-100:]) <= max(gaps) <= 1.25
    ada.leave()
    assert ada.core.goodbye.link_lost


def test_a_full_room_is_reported_and_tried_until_it_has_space():
    net = network(limits=Limits(players_per_room=1))
    ada = join(net, room="den")
    ada.relink(DEAD)
    net.run(11)
    bo = join(net, room="den")
    ada.relink(LINK)
    net.run(60)
    assert "limit of 1 players" in of_type(ada.events, Reconnecting)[-1].reason
    bo.leave()
    back(net, ada, within=9)


def test_a_refusal_from_a_stopping_server_does_not_change_the_reason():
    net = network()
    ada, refusals = join(net), record(net, "down", Kind.REFUSED)
    join(net).running = False  # So that the server takes its whole 2 s.
    net.shut_down()
    net.run(2.1)
    assert refusals
    assert {event.reason for event in of_type(ada.events, Reconnecting)} == {"the server has shut down"}


def test_no_old_or_forged_datagram_ends_a_healthy_connection():
    net = network()
    ups, downs = record(net, "up"), record(net, "down")
    ada = join(net)
    lost = drop(net, "up", Kind.JOIN, times=30)  # A whole attempt, whose cookie stays good.
    net.kill_server()
    net.start_server()
    net.run(4.5, until=lambda: lost)
    ada.core._start_handshake(ada.now)
    net.taps.pop()
    ada.flush()
    back(net, ada, within=3)
    for _, datagram in ups[:]:
        net.deliver(datagram, ada.address)
    for _, datagram in downs[:]:
        ada.deliver(datagram, ada.address)
    ada.deliver(Refused(lost[0][3:19], "refused", "go away").encode(), ada.address)
    net.run(5)
    back(net, ada, within=0)
    assert not of_type(net.server_events, Departed)
    assert net.server.counters.joins == 1


def test_another_client_of_the_same_name_and_identity_replaces_nobody():
    net = network()
    join(net, name="ada", identity="sesame")
    join(net, name="ada", identity="sesame")
    assert len(net.server.rooms.get("main").players) == 2


def test_a_death_during_an_outage_is_a_goodbye_and_no_rejoin():
    net = network()
    ada = join(net, points=1)
    ada.act("finish")
    outage(net, ada, 5)
    net.run(5)
    assert (ada.core.goodbye.reason, net.server.counters.joins) == ("finished", 1)


def test_a_player_who_was_away_for_long_learns_the_score_and_is_not_in_play_until_resumed():
    net = network()
    ada = join(net, pause_after=120, points=2)
    ada.suspend(200)
    net.run(230)
    [paused] = of_type(ada.events, Paused)
    assert (paused.previous.score, paused.previous.link_lost) == (2, False)
    assert not net.server.connections
    assert len(of_type(net.server_events, Joined)) == 1
    ada.core.resume(ada.now)
    ada.flush()
    assert back(net, ada, within=1).previous == paused.previous


def test_datagrams_that_waited_in_the_socket_are_no_sign_of_life_and_measure_no_delay():
    net = network()
    ada = net.join(Request(), link=LINK)
    net.run(2)
    ada.suspend(30)
    net.run(30.01)
    link = ada.client.link(ada.now)
    assert link.stalled
    assert link.silence > 30
    assert link.round_trip == pytest.approx(0.08, abs=0.01)
    assert goodbye(net, ada).reason == "timeout"


def test_a_client_and_a_server_that_sleep_together_play_on():
    net = network()
    ada = join(net, pause_after=120, points=1)
    ada.suspend(3600)
    net.pause_server(3600.5)
    net.run(3620)
    assert notes(ada) == [0]
    assert not of_type(ada.events, Paused | Reconnecting | Reconnected)


def test_a_server_that_knows_no_resuming_is_not_probed_and_is_rejoined_after_the_timeout(monkeypatch):
    monkeypatch.setattr(Resumptions, "add", lambda *_: None)
    net = network()
    ada, hellos = join(net), record(net, "up", Kind.HELLO)
    outage(net, ada, 5)
    assert not hellos
    net.kill_server()
    net.start_server()
    assert back(net, ada, within=16).previous.link_lost


def test_a_list_that_was_asked_for_before_a_restart_still_comes():
    net = network()
    ada = join(net, role="browse")
    net.kill_server()
    query = ada.core.ask("rooms", "", ada.now)
    net.start_server()
    net.run(3)
    assert ada.events[-1].query == query
    assert [row["name"] for row in ada.events[-1].rows] == ["main"]


def test_a_welcome_that_the_game_has_filled_keeps_what_fits():
    said = Goodbye("killed", 3, "x" * 200)

    def resume(spare):
        empty = Welcome(1, "g", "r", 1.0, 1.0, 1, {"a": ""})
        full = replace(empty, info={"a": "a" * (MAX_BODY - len(empty.encode()) - spare)})
        return Resume.decode_untrusted(Resume(said).add_to(full.encode()))

    assert list(map(resume, (300, 50, 20, 0))) == [Resume(said), Resume(Goodbye("killed", 3)), Resume(), None]
