"""The lobby's list of finished replays, from the server's ticks to a visitor's screen."""

import asyncio

import pytest

from tests.app.fake_display import FakeDisplay
from tests.displays.web.recordings import record, write
from tests.displays.web.visitor import visitor
from tests.real_server import real_server
from tests.server.test_matches import host, person, play_round
from tests.virtual import join, network
from udpgame import Replay, connect
from udpgame.app.replay_library import ReplayLibrary


def test_a_locked_room_or_a_game_without_spectators_is_never_listed_or_played(tmp_path):
    net = network(game="grid", record=True)
    join(net, game="maze")
    person(net, "bo", room="open")
    ada = person(net, "ada")
    host(net, ada, set_password=True, password="shut")
    host(net, ada, set_password=True, password="")
    net.run(4)
    (listed,) = write(tmp_path, net).rows
    assert listed["room"] == "open"

    unlisted = [file.name for file in tmp_path.iterdir() if file.name != listed["file"]]
    assert len(unlisted) == 2
    for name in (*unlisted, f"../{tmp_path.name}/{listed['file']}"):
        assert "no longer there" in asyncio.run(ReplayLibrary(tmp_path).watch(FakeDisplay(), name))


def test_the_rounds_of_a_match_are_marked(tmp_path):
    net = network(game="grid", record=True)
    ada, bo = person(net, "ada"), person(net, "bo")
    host(net, ada, wins=2)
    play_round(net, ada, bo)
    play_round(net, ada, bo)
    with Replay(tmp_path / write(tmp_path, net).rows[0]["file"]) as replay:
        assert [each.number for each in replay.rounds] == [1, 2]


@pytest.mark.parametrize("game", ["crash", "henry"])
def test_a_games_own_rounds_are_marked_and_its_waiting_is_not(game, tmp_path):
    with Replay(record(tmp_path, game, 8 if game == "crash" else 28)) as replay:
        assert replay.first_tick < replay.rounds[0].first_tick < replay.last_tick


def test_a_visitor_watches_a_finished_game_from_the_lobby(tmp_path):
    async def check(server):
        async with connect(*server.address, name="bo", room="den") as bo:
            async for moment in bo:
                if moment.tick * moment.period > 3.1:
                    break
        async with visitor(server.services["web"]) as ada:
            await ada.until("Replays")
            for key in ("end", "enter"):
                await ada.tap(key)
            await ada.until("watching grid")
            assert "bo" in repr(ada.parts["scene"]["panels"])
            await ada.tap("x")
            await ada.until("Replays")

    with real_server("--web", 0, "--record", "--data-dir", tmp_path, period=0.2) as server:
        asyncio.run(check(server))
