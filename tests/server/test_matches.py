import random
from dataclasses import replace

import pytest

from tests.virtual import BAD_LINKS, PROBE, PROBES, attempt, fetch, goodbye, join, network, of_type
from udpgame import Told
from udpgame.games import Rounds
from udpgame.protocol.reliable import Message, MessageKind
from udpgame.protocol.room_state import (
    READY,
    WRONG_PASSWORD,
    HostAction,
    HostRequest,
    Phase,
    RoomStateDecoder,
    Status,
)
from udpgame.server.events import RoomFailed
from udpgame.server.hosting import AWAY_SECONDS
from udpgame.server.match import WAIT_SECONDS
from udpgame.server.room_requests import REMOVED


def person(net, name, identity="", room="den", **request):
    peer = join(net, name=name, identity=identity or name, room=room, room_state=True, **request)
    assert net.run(20, until=lambda: state(peer))
    return peer


def state(peer):
    """The newest that it has been sent."""
    decoder, newest = RoomStateDecoder(), None
    for message in of_type(peer.events, Message):
        if message.kind in decoder.KINDS:
            newest = decoder.add_untrusted(message) or newest
    return newest


def table(peer, *columns):
    return {row.label: tuple(getattr(row, name) for name in columns) for row in state(peer).standings}


def send(peer, message):
    assert peer.client.send_message(message, peer.now)
    peer.flush()


def host(net, peer, action=HostAction.CONFIGURE, **arguments):
    send(peer, HostRequest(action, **arguments).encode())
    net.run(1)


def den(net):
    return net.server.rooms.get("den")


def reach(net, phase, within=60):
    assert net.run(within, until=lambda: den(net).match.phase is phase)
    net.run(0.05)


def seated(net):
    return {player.label for player in den(net).simulation.players.values()}


def shoot(net, shooter, victim):
    """Put them side by side, away from the rest, and fire."""
    rules = den(net).simulation.rules
    first, second = (rules.fighters[peer.client.welcome.id] for peer in (shooter, victim))
    row = next(y for y in range(rules.size) if all(cell[1] != y for cell in rules._occupants))
    for x, fighter in enumerate((first, second)):
        del rules._occupants[fighter.cell]
        fighter.cell, fighter.facing, rules._occupants[x, row] = (x, row), "right", fighter
    shooter.act("fire")
    assert net.run(10, until=lambda: second.id not in rules.fighters)


def play_round(net, winner, *losers):
    for peer in (winner, *losers):
        send(peer, READY)
    reach(net, Phase.PLAYING)
    for loser in losers:
        shoot(net, winner, loser)
    net.run(1)


@pytest.mark.parametrize("link", ["", BAD_LINKS["loss"]])
def test_a_match_has_rounds_a_winner_and_a_rematch(link):
    net = network(link, game="grid")
    ada, bo, watcher = person(net, "ada"), person(net, "bo"), person(net, "eve", role="watch")
    host(net, ada, wins=2)
    net.run(3)
    for winner, loser in ((ada, bo), (bo, ada), (bo, ada)):
        play_round(net, winner, loser)
    net.run(4)
    for peer in (ada, bo, watcher):
        assert (state(peer).phase, state(peer).winner, state(peer).round) == (Phase.FINISHED, "bo", 3)
        assert table(peer, "wins", "score") == {"bo": (2, 2), "ada": (1, 1), "eve": (0, 0)}
    play_round(net, ada, bo)
    net.run(4)
    assert (state(bo).phase, state(bo).round) == (Phase.WAITING, 1)
    assert table(bo, "wins", "score") == {"ada": (1, 2), "bo": (0, 2), "eve": (0, 0)}


def test_a_match_its_host_and_its_password_survive_a_restart_between_rounds():
    net = network(game="grid")
    ada, bo = person(net, "ada"), person(net, "bo")
    host(net, ada, wins=2, set_password=True, password="open")
    play_round(net, bo, ada)
    net.kill_server()
    net.start_server()
    assert attempt(net, name="bo", identity="another", room="den").events[0].code == WRONG_PASSWORD
    bo, ada = person(net, "bo"), person(net, "ada")
    assert (state(ada).is_host, state(ada).round, state(ada).winner) == (True, 1, "bo")
    play_round(net, bo, ada)
    assert (state(ada).phase, table(ada, "wins")) == (Phase.FINISHED, {"bo": (2,), "ada": (0,)})


def test_standings_are_live_without_a_match():
    net = network(game="grid")
    ada, bo = person(net, "ada"), person(net, "bo")
    shoot(net, ada, bo)
    assert goodbye(net, bo).tally[0] == {"name": "ada", "score": 1, "rounds": 0}
    net.run(1)
    assert table(ada, "score")["ada"] == (1,)
    assert fetch(net, ada, "tally", "den")[0]["score"] == 1
    host(net, ada, HostAction.RESET)
    shoot(net, ada, person(net, "bo"))
    ada.leave()
    assert goodbye(net, ada).tally[0] == {"name": "ada", "score": 1, "rounds": 1}


def test_a_quiet_room_without_a_match_does_not_work_out_its_state(monkeypatch):
    net = network(game="grid")
    person(net, "ada")
    net.run(1)
    monkeypatch.setattr(den(net).standings, "live", None)
    net.run(5)
    assert den(net).players


def test_a_program_that_knows_nothing_of_matches_plays_in_one_and_is_never_the_host():
    net = network(game="grid")
    program, ada = join(net, name="old", room="den"), person(net, "ada")
    host(net, ada, wins=1)
    send(ada, READY)
    reach(net, Phase.PLAYING)
    shoot(net, program, ada)
    net.run(1)
    assert of_type(program.events, Told)[-1].text == "old wins the match."
    assert not of_type(program.events, Message)


def test_late_arrivals_watch_and_a_full_room_is_seated_in_turn(monkeypatch):
    monkeypatch.setitem(PROBES, "duel", replace(PROBE, name="duel", rounds=Rounds(seats=2, seconds=2)))
    net = network(game="duel")
    peers = [person(net, "a"), person(net, "b")]
    host(net, peers[0], wins=9)
    host(net, peers[0], HostAction.START)
    peers += [person(net, "c"), person(net, "d"), person(net, "e")]
    assert state(peers[-1]).status is Status.READY
    rounds = []
    for _ in range(4):
        reach(net, Phase.PLAYING)
        rounds.append("".join(sorted(seated(net))))
        reach(net, Phase.WAITING)
        for peer in peers:
            send(peer, READY)
    assert rounds == ["ab", "cd", "ae", "bc"]


@pytest.mark.parametrize(("idle", "expected"), [(["host"], {"ada", "host"}), (["host", "bo"], {"ada", "bo"})])
def test_an_idle_person_does_not_hold_up_a_match(idle, expected):
    net = network(game="grid")
    peers = [person(net, name) for name in (*idle, "ada")]
    host(net, peers[0], wins=3)
    for peer in peers[1:]:
        send(peer, READY)
    reach(net, Phase.COUNTDOWN, within=WAIT_SECONDS[Phase.WAITING] + 1)
    assert seated(net) == expected


def test_a_grid_round_ends_although_both_hide():
    net = network(game="grid")
    ada, _ = person(net, "ada"), person(net, "bo")
    host(net, ada, wins=1)
    host(net, ada, HostAction.START)
    reach(net, Phase.WAITING, within=80)
    assert ada.client.moment.view.size == 4
    assert (state(ada).round, state(ada).winner) == (1, "")


@pytest.mark.parametrize("game", ["grid", "crash", "henry"])
def test_the_servers_bots_can_win_a_match(game):
    net = network()
    ada = person(net, "ada", game=game)
    host(net, ada, wins=1, bots=2)
    for _ in range(5):
        if state(ada).phase is Phase.WAITING:
            host(net, ada, HostAction.START)
            assert net.run(200, until=lambda: not den(net).match.round)
            net.run(1)
    assert state(ada).phase is Phase.FINISHED
    assert state(ada).standings[0].label == state(ada).winner
    assert table(ada).keys() == {"ada", "#Cog-bot", "#Rivet-bot"}


def test_only_the_host_is_obeyed_and_the_role_passes_on():
    net = network(game="grid")
    ada, bo, cy = (person(net, name) for name in ("ada", "bo", "cy"))
    host(net, bo, wins=3)
    host(net, bo, HostAction.REMOVE, label="cy")
    assert (state(cy).phase, state(cy).host, cy.client.goodbye) == (Phase.NO_MATCH, "ada", None)
    ada.leave()
    net.run(1)
    assert (state(bo).is_host, state(cy).is_host) == (True, False)
    shoot(net, cy, bo)  # This ends bo's connection, but bo will probably play again.
    net.run(AWAY_SECONDS - 2)
    assert state(cy).host == "bo"
    net.run(3)
    assert state(cy).is_host


@pytest.mark.parametrize("name", ["ada", "ADA", "a\u200bda", "a d a", "\uff41da"])
def test_an_impostor_has_a_standing_of_their_own_and_can_be_removed(name):
    net = network(game="grid")
    ada, impostor = person(net, "ada"), person(net, name, identity="other")
    assert not state(impostor).is_host
    shoot(net, impostor, person(net, "Cog-bot"))
    net.run(1)
    assert table(ada, "score") == {"ada": (0,), f"{name} (2)": (1,), "Cog-bot (2)": (0,)}
    assert den(net).simulation.players[impostor.client.welcome.id].name == name
    host(net, ada, HostAction.REMOVE, label=f"{name} (2)")
    assert goodbye(net, impostor).detail == REMOVED
    assert f"{name} (2)" not in table(ada)


def test_a_password_keeps_out_newcomers_and_whoever_was_removed():
    net = network(game="grid")
    ada, bo = person(net, "ada"), person(net, "bo")
    host(net, ada, set_password=True, password="open")
    shoot(net, ada, bo)
    person(net, "bo")
    person(net, "cy", password="open")
    host(net, ada, HostAction.REMOVE, label="bo")
    for request in ({}, {"password": "shut"}, {"role": "watch"}, {"name": "bo", "identity": "bo"}):
        assert attempt(net, room="den", **request).events[0].code == WRONG_PASSWORD
    assert net.stored_rooms["den"].password not in ("", "open")


def test_the_default_room_takes_whoever_names_none():
    net = network(game="henry", default_room="friends")
    rooms = [
        join(net, **request).client.welcome.room for request in ({}, {"game": "henry"}, {"room": "main"})
    ]
    assert rooms == ["friends", "friends", "main"]


def test_a_crash_room_that_asked_for_no_bots_has_none():
    net = network()
    for peer in (person(net, "ada", game="crash", bots=0), person(net, "bo")):
        peer.act("ready")
    net.run(4)
    assert len(den(net).simulation.rules.world.cars) == 2


@pytest.mark.parametrize("body", [{"wins": 10}, {"bots": 999}, {"action": "explode"}, {"wins": "3"}])
def test_a_malformed_request_is_counted_and_ignored(body):
    net = network(game="grid")
    ada = person(net, "ada")
    send(ada, Message(MessageKind.HOST_REQUEST, body))
    net.run(1)
    assert (net.server.counters.rejections["malformed"], state(ada).phase) == (1, Phase.NO_MATCH)


@pytest.mark.parametrize(
    ("game", "seed"), [*(("grid", seed) for seed in range(5)), ("henry", 0), ("crash", 0)]
)
def test_whatever_people_do_the_room_survives_and_everyone_ends_with_the_same_standings(game, seed):
    generator, net, peers = random.Random(seed), network(game="grid", size=4), []
    for _ in range(70):
        peers = [peer for peer in peers if peer.client.welcomed and not peer.client.goodbye]
        roll = generator.random()
        if len(peers) < 2 or (roll < 0.1 and len(peers) < 6):
            name, role = generator.choice(["ada", "Ada", "bo"]), generator.choice(["play"] * 4 + ["watch"])
            peers.append(
                attempt(net, name=name, identity=name, role=role, game=game, room="den", room_state=True)
            )
        elif roll < 0.17:
            generator.choice(peers).leave()
        else:
            request = HostRequest(
                generator.choice([*HostAction, HostAction.START]),
                wins=generator.randrange(3),
                bots=generator.randrange(4),
                label=generator.choice(["ada", "bo", "Ada (2)", "#Cog-bot"]),
            )
            for peer in peers:
                send(peer, request.encode() if roll < 0.5 else READY)
        net.run(generator.choice([0.1, 0.5, 2]))
        assert den(net)
        labels = [row["name"].casefold() for row in den(net).tally_rows()]
        assert len(labels) == len(set(labels))
    assert not of_type(net.server_events, RoomFailed)
    net.run(1)
    present = [peer for peer in peers if peer.client.welcomed and not peer.client.goodbye]
    assert net.run(5, until=lambda: len({state(peer).standings for peer in present}) <= 1)
