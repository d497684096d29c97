import math
from dataclasses import replace

import pytest

from netsim.lab.network import Network
from netsim.link.grammar import parse_two_way
from tests.virtual import (
    PROBE,
    PROBES,
    ProbeRules,
    attempt,
    fetch,
    goodbye,
    join,
    moments,
    network,
    of_type,
    refusal,
)
from udpgame.games import Refusal, Result, RoomFull
from udpgame.protocol.handshake import forwarding_proof
from udpgame.server.events import Joined, RoomFailed, RoomStarted, RoomStopped, Scored, Ticked
from udpgame.server.settings import Limits, Settings
from udpgame.server.tally import Tally


def room_of(peer):
    return peer.client.welcome.room


def leave(net, *peers):
    for peer in peers:
        peer.leave()
    return [goodbye(net, peer) for peer in peers]


def room_names(net):
    return [room.name for room in net.server.rooms.numbers]


def test_a_name_joins_or_opens_a_room_in_any_case_or_spelling():
    net = network()
    first = join(net, room="Café", game="GRID")
    second = join(net, room=" CAFE\u0301 ")
    assert room_of(first) == room_of(second) == "Café"
    assert second.client.welcome.game == "grid"
    assert room_of(join(net)) == room_of(join(net, room="MAIN")) == "main"
    assert "plays grid, not every" in refusal(net, room="café", game="every")


def test_a_game_finds_a_room_with_space_or_opens_one():
    net = network(game="grid", size=1)
    peers = [join(net, game="grid") for _ in range(3)]
    assert [room_of(peer) for peer in peers] == ["main", "grid-1", "grid-2"]
    leave(net, *peers)
    assert room_names(net) == ["main"]


def test_each_room_has_its_own_period_and_generator():
    def start(room, seed):
        net = Network(Settings(seed=seed, options={"grid": {"size": 1000}}), parse_two_way())
        return join(net, room=room).client.welcome.info

    assert start("a", "1") == start("A", "1") != start("b", "1") != start("b", "2")
    net = network(period=0.5)
    slow, quick = join(net), join(net, game="every")
    net.run(10)
    assert (len(moments(slow)), len(moments(quick))) == (21, 101)


def test_an_empty_server_has_nothing_to_wake_for():
    net = network(game="grid", bots=3)
    assert net.server.deadline == math.inf
    leave(net, join(net), join(net, room="friends"))
    ticks = net.server.counters.ticks
    net.run(62)
    assert net.server.counters.ticks == ticks
    assert net.server.deadline == math.inf
    assert room_names(net) == ["main"]


def test_a_named_room_keeps_its_tally_for_the_rematch():
    net = network()
    for round in (1, 2):
        ada, bo = join(net, name="Ada", room="ours"), join(net, name="Bo", room="ours")
        bo.act("note 1")
        net.run(1)
        said = leave(net, ada, bo)[-1]
        tally = [
            {"name": "Bo", "score": round, "rounds": round},
            {"name": "Ada", "score": 0, "rounds": round},
        ]
        assert list(said.tally) == tally
        net.run(30)
    assert fetch(net, join(net, role="browse"), "tally", "OURS") == tally


@pytest.mark.parametrize("how", ["step", "admit"])
def test_an_exception_closes_its_room_and_no_other(how):
    net = network()
    victim, bystander = join(net), join(net, room="other")
    victim.act("note 1")
    net.run(1)
    if how == "step":
        victim.act("fail")
    else:
        assert "failed" in refusal(net, name="poison")
    said = goodbye(net, victim)
    assert (said.reason, said.score) == ("shutdown", 1)
    assert [str(event.error) for event in of_type(net.server_events, RoomFailed)] == [f"{how} failed"]
    seen = len(moments(bystander))
    net.run(1)
    assert len(moments(bystander)) >= seen + 9
    assert room_of(join(net)) == "main"


def test_a_refusal_leaves_no_room_behind():
    net = network()
    assert (
        refusal(net, name="unwelcome", room="new")
        == refusal(net, name="unwelcome", game="every")
        == "not you"
    )
    assert "no room called nowhere" in refusal(net, role="watch", room="nowhere")
    assert room_names(net) == ["main"]


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({"name": "\x1b[2J"}, "U+001B"),
        ({"name": "abc\u202e"}, "U+202E"),
        ({"name": " "}, "1 to 25"),
        ({"room": "x" * 26}, "1 to 25"),
        ({"game": "chess"}, "the games are: grid"),
        ({"bots": 9}, "at most 8"),
        ({"role": "king"}, "play, watch or browse"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(request_, cause):
    assert cause in refusal(network(), **request_)


@pytest.mark.parametrize(
    ("limits", "request_", "cause"),
    [
        (Limits(players_per_room=2), lambda n: {}, "limit of 2 players"),
        (Limits(connections=2), lambda n: {}, "limit of 2 connections"),
        (Limits(rooms=3), lambda n: {"room": f"r{n}"}, "limit of 3 rooms"),
        (Limits(connections_per_address=2), lambda n: {"ip": f"2001:db8::{n}"}, "your address"),
        (Limits(rooms_per_address=2), lambda n: {"ip": f"2001:db8::{n}", "room": f"r{n}"}, "2 open rooms"),
    ],
)
def test_a_limit_refuses_by_name_until_there_is_space(limits, request_, cause):
    net = network(limits=limits)
    first, _ = join(net, **request_(1)), join(net, **request_(2))
    assert cause in refusal(net, **request_(3))
    leave(net, first)
    net.run(0.1)
    assert attempt(net, **request_(4)).client.welcomed


def test_loopback_and_other_subnets_are_not_held_to_an_address_s_limit():
    net = network(limits=Limits(connections_per_address=1, rooms_per_address=1))
    for number, ip in enumerate(["127.0.0.1", "127.0.0.2", "::1", "2001:db8:0:1::1", "2001:db8:0:2::1"]):
        assert room_of(join(net, ip=ip, room=f"r{number}")) == f"r{number}"


def test_the_room_list_comes_whole_however_long():
    net = network("loss 20%", period=30)
    names = [f"{'界' * 20}{number}" for number in range(80)]
    for name in names:
        join(net, room=name)
    rows = fetch(net, join(net, role="browse"), "rooms")
    assert [row["name"] for row in rows] == ["main", *names]
    assert rows[1] == {"name": names[0], "game": "latest", "players": 1, "bots": 0, "spectators": 0}


def test_a_spectator_has_no_player_and_cannot_act():
    net = network(game="grid")
    join(net, name="Ada")
    watcher = join(net, role="watch")
    net.run(1)
    moment = watcher.client.moment
    assert (moment.me, moment.spectator, len(moment.view.players), moment.names) == (0, True, 1, {1: "Ada"})
    with pytest.raises(ValueError, match="only a player"):
        watcher.act("up")


def test_the_servers_bots_come_after_the_first_person_return_when_killed_and_earn_no_scores():
    net = network(game="grid", size=6, bots=3)
    assert join(net, name="Ada").client.welcome.id == 1
    watcher = join(net, role="watch")
    net.run(90)
    assert len({player.id for moment in moments(watcher) for player in moment.view.players}) > 8
    assert max(len(moment.view.players) for moment in moments(watcher)[-50:]) == 3
    assert [scored.name for scored in of_type(net.server_events, Scored)] == ["Ada"]


def test_the_servers_bots_never_keep_a_person_out():
    net = network(game="grid", size=2, bots=8, period=0.05)
    assert len([join(net) for _ in range(4)]) == len(net.server.rooms.get("main").players)


def test_a_recording_server_reports_what_a_spectator_sees():
    net = network(game="grid", record=True)
    watcher, player = join(net, role="watch"), join(net, name="Ada")
    player.act("fire")
    net.run(1)
    leave(net, player, watcher)
    decode = watcher.client.game.codec.decode
    ticked = of_type(net.server_events, Ticked)
    assert [decode(event.snapshot) for event in ticked] == [moment.view for moment in moments(watcher)]
    assert ticked[-1].names == {1: "Ada"}
    assert len(of_type(net.server_events, RoomStarted)) == len(of_type(net.server_events, RoomStopped)) == 1


def test_friends_who_have_all_left_may_change_their_room_s_game():
    net = network()
    leave(net, join(net, room="ours"))
    assert "plays latest, not grid" in refusal(net, room="ours", game="grid", role="watch")
    assert join(net, room="ours", game="grid").client.welcome.game == "grid"
    net.run(70)
    assert room_names(net) == ["main", "ours"]


@pytest.mark.parametrize(
    ("raised", "for_the_game", "for_nothing"),
    [
        (Refusal("no"), "no", "no"),
        (Refusal("no", try_elsewhere=True), "picky-1", "picky-1"),
        (RoomFull("no"), "picky-1", "no"),
    ],
)
def test_a_refusal_decides_whether_another_room_is_tried(monkeypatch, raised, for_the_game, for_nothing):
    class TakesOne(ProbeRules):
        def admit(self, player):
            if self.log:
                raise raised
            super().admit(player)

    monkeypatch.setitem(PROBES, "picky", replace(PROBE, name="picky", rules=TakesOne))
    for request, expected in (({"game": "picky"}, for_the_game), ({}, for_nothing), ({"room": "main"}, "no")):
        net = network(game="picky")
        join(net)
        second = attempt(net, **request)
        assert (room_of(second) if second.client.welcomed else str(second.events[0])) == expected


def test_a_challenge_counts_once_in_the_tally_and_fractions_add_up_as_written():
    tally = Tally()
    for _ in range(3):
        tally.add("ada", Result(1, 0.2, "challenge 1"))
        tally.add("bo", Result(2, 0.2))
    tally.add("ada", Result(1, 0.1, "challenge 2"))
    tally.add("cy", Result(3, 0.2, "challenge 1"))
    assert [tuple(row.values()) for row in tally.rows()] == [("bo", 0.6, 3), ("ada", 0.3, 2), ("cy", 0.2, 1)]


def test_only_a_holder_of_the_forwarding_key_may_name_another_address():
    net = network(forwarding_key=b"key", limits=Limits(connections_per_address=1))

    def forwarded(ip, key):
        return attempt(net, ip="127.0.0.1", forwarded_for=ip, forwarding_proof=forwarding_proof(key, ip))

    assert forwarded("192.0.2.1", b"key").client.welcomed
    assert of_type(net.server_events, Joined)[0].ip == "192.0.2.1"
    assert "your address" in refusal(net, ip="192.0.2.1")
    assert not forwarded("192.0.2.2", b"guess").client.welcomed
    assert not forwarded("192.0.2.2", b"").client.welcomed
