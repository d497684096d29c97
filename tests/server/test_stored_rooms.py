import pytest

from tests.virtual import attempt, fetch, goodbye, join, network, refusal
from udpgame.server.settings import Limits

DAY = 86_400


def score(net, points, **request):
    peer = join(net, **request)
    for number in range(points):
        peer.act(f"note {number}")
        net.run(0.3)
    peer.leave()
    return goodbye(net, peer)


def ask(net, name, of=""):
    browser = join(net, role="browse")
    rows = fetch(net, browser, name, of)
    browser.leave()
    return [tuple(row.values()) for row in rows]


def restart(net):
    net.kill_server()
    net.start_server()


@pytest.mark.parametrize("interval", [restart, lambda net: net.run(DAY - 60)])
def test_a_named_room_comes_back_with_its_game_bots_and_standings(interval):
    net = network()
    score(net, 2, name="ada", room="Den", game="every", bots=3)
    interval(net)
    assert ask(net, "rooms")[1:] == [("Den", "every", 0, 0, 0)]
    assert ask(net, "tally", "den") == [("ada", 2, 1)]
    watcher = join(net, room="DEN", role="watch")
    assert (watcher.client.welcome.room, watcher.client.welcome.game) == ("Den", "every")
    assert net.server.rooms.get("den").simulation.bots.asked == 3
    assert score(net, 1, name="ada", room="den").tally == ({"name": "ada", "score": 3, "rounds": 2},)
    assert len(ask(net, "rooms")) == 2


def test_a_room_is_forgotten_a_day_after_its_last_use():
    net = network()
    score(net, 1, room="den", game="every")
    net.run(DAY + 1)
    assert "no room called den" in refusal(net, room="den", role="watch")
    assert not net.stored_rooms


def test_a_room_that_was_occupied_at_the_crash_is_kept_from_the_restart_on():
    net = network()
    join(net, room="den", game="every").running = False
    net.kill_server()
    net.run(2 * DAY)
    net.start_server()
    assert join(net, room="den").client.welcome.game == "every"


def test_a_refused_join_for_another_game_leaves_the_stored_room_alone():
    net = network()
    score(net, 1, name="ada", room="den")
    restart(net)
    assert refusal(net, name="unwelcome", room="den", game="every") == "not you"
    assert "plays latest" in refusal(net, room="den", game="every", role="watch")
    assert ask(net, "tally", "den") == [("ada", 1, 1)]


def test_a_standing_belongs_to_an_identity_and_the_stored_form_is_no_identity():
    net = network()
    score(net, 3, name="ada", room="den", identity="sesame")
    [(_, stored)] = net.stored_rooms["den"].totals
    restart(net)
    for points, identity in ((2, stored), (1, ""), (1, "sesame")):
        score(net, points, name="ada", room="den", identity=identity)
    assert ask(net, "tally", "den") == [("ada", 4, 2), ("ada (2)", 2, 1), ("ada (3)", 1, 1)]
    assert "sesame" not in repr(net.stored_rooms)


def test_one_address_cannot_crowd_out_the_rooms_of_others():
    net = network(limits=Limits(stored_rooms=10))
    for name in ("a", "b", "c"):
        score(net, 1, room=name, ip="192.0.2.1")
    net.run(70)
    for number in range(50):
        score(net, 0, room=f"spam {number}", ip="203.0.113.7")
        net.run(1)
    assert len(net.stored_rooms) == 10
    assert {"a", "b", "c"} < net.stored_rooms.keys()


@pytest.mark.parametrize("politely", [False, True])
def test_the_first_address_to_return_is_not_charged_for_everybodys_rooms(politely):
    net = network()
    for number in range(20):
        join(net, room=f"r{number}")
    if politely:
        net.shut_down()
    restart(net)
    assert all(attempt(net, room=f"r{number}", ip="192.0.2.1").client.welcomed for number in range(20))


def test_players_of_a_public_room_meet_again_under_its_name():
    net = network()
    for role in ("watch", "play"):
        assert join(net, game="every", previous_room="every-7", role=role).client.welcome.room == "every-7"
    assert not net.server.rooms.get("every-7").named
    join(net, room="den", game="every")
    for other in ("den", "main", "\x1b[2J"):
        assert join(net, game="every", previous_room=other).client.welcome.room == "every-7"
