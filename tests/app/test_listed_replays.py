"""Replays in the lobby of a client that is not one of the server's processes."""

import asyncio
from functools import partial

import pytest

from tests.app.fake_display import FakeDisplay
from tests.real_server import real_server
from udpgame import connect
from udpgame.app.flow import App
from udpgame.app.joining import JoinOptions
from udpgame.app.listed_replay import read_replays
from udpgame.app.replay_library import ReplayLibrary


def test_a_replay_plays_if_its_file_is_here_and_otherwise_the_lobby_says_where_to_watch_it(tmp_path):
    async def choose_replay(server, folder, expected):
        display = FakeDisplay()
        app = App(display, partial(connect, *server.address), JoinOptions(), replays=ReplayLibrary(folder))
        app.server_host = "arcade"
        browsing = asyncio.create_task(app.browse())
        await display.until("Replays")
        display.press("end", "enter")
        await display.until(expected)
        display.interrupt()
        await browsing

    async def check(server):
        async with connect(*server.address, name="bo", room="den") as bo:
            async for moment in bo:
                if moment.tick * moment.period > 3.1:
                    break
        await choose_replay(server, tmp_path / "replays", "watching grid")
        await choose_replay(server, tmp_path / "elsewhere", f"telnet arcade {server.services['telnet']}")

    with real_server("--telnet", 0, "--record", "--data-dir", tmp_path, period=0.2) as server:
        asyncio.run(check(server))


@pytest.mark.parametrize(
    ("services", "advice"),
    [
        ({"web_port": 80, "telnet_port": 23}, "at http://[::1]:80/"),
        ({"web_port": 80, "web_url": "https://games.example.org/"}, "at https://games.example.org/"),
        ({}, "gameclient379 --replay one"),
    ],
)
def test_the_advice_fits_the_servers_services(services, advice):
    assert read_replays([{"file": "one", **services}])["one"].where_to_watch("::1").endswith(advice)


def test_a_malformed_row_is_left_out():
    assert list(read_replays([{"file": "one", "seconds": "long"}, {"file": 2}, {"file": "three"}])) == [
        "three"
    ]
