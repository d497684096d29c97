"""The application and the programs, against a real server that is restarted."""

import asyncio
import json
import signal
import subprocess
from contextlib import ExitStack
from functools import partial

import pytest

from tests.app.fake_display import FakeDisplay
from tests.checkout import command_path
from tests.ports import reserve_port
from tests.real_server import MAX_WAIT, real_server
from udpgame import Paused, Reconnected, connect
from udpgame.app.flow import App, visit
from udpgame.app.joining import JoinOptions
from udpgame.cli.saved_identity import load_identity
from udpgame.client import clock
from udpgame.client.identity import derive_identity
from udpgame.storage.folders import state_folder


class Restartable:
    def __init__(self, stack, *flags):
        self._start = lambda port: stack.enter_context(real_server(*flags, port=port))
        self.server = self._start(reserve_port())
        self.address = self.server.address

    def stop(self, number):
        self.server.process.send_signal(number)
        self.server.process.wait(MAX_WAIT)

    def start(self):
        self.server = self._start(self.server.port)


@pytest.fixture
def server():
    with ExitStack() as stack:
        yield Restartable(stack)


@pytest.mark.parametrize(
    ("number", "news"),
    [(signal.SIGKILL, "in progress was lost"), (signal.SIGTERM, "restart ended your game")],
)
def test_a_player_a_spectator_and_the_lobby_outlive_a_restart(server, number, news):
    connector = partial(connect, *server.address)
    displays = player, watcher, lobby = FakeDisplay(), FakeDisplay(), FakeDisplay()

    async def main():
        async with connector(name="ada", room="den", identity=b"key") as earlier:
            await earlier.leave()
        apps = [
            App(player, connector, JoinOptions("ada", room="den", identity=b"key")).play(),
            App(watcher, connector, JoinOptions(room="den", role="watch")).play(),
            App(lobby, connector, JoinOptions()).browse(),
        ]
        running = asyncio.gather(*apps)
        await lobby.until("1 playing, 1 watching")
        await asyncio.to_thread(server.stop, number)
        for display in displays:
            await display.until("Connection lost. Reconnecting")
        await asyncio.to_thread(server.start)
        await player.until(news)
        await watcher.until("Reconnected.")
        await lobby.until("Reconnected.")
        for display in displays:
            display.press("x")
        assert [summary.failure for summary in await running] == ["", "", ""]
        async with connector(role="browse") as browser:
            return await browser.fetch("tally", "den")

    rounds = 2 if number == signal.SIGKILL else 3
    assert asyncio.run(main()) == ({"name": "ada", "score": 0, "rounds": rounds},)


def test_after_a_sleep_that_stops_the_monotonic_clock_the_player_is_asked(server, monkeypatch):
    async def main():
        display = FakeDisplay()
        running = asyncio.create_task(App(display, partial(connect, *server.address), JoinOptions()).play())
        await display.until("Score 0")
        server.stop(signal.SIGKILL)
        server.start()
        monkeypatch.setattr(clock, "now", lambda now=clock.now: now() + 3600)
        await display.until("You were away")
        assert not display.in_game
        assert "joined" not in server.server.log
        display.press("enter")
        await display.until("Reconnected.")
        display.press("x")
        return await running

    assert asyncio.run(main()).lines == ("Final score: 0",)


def test_a_guest_whose_link_stalls_frees_the_place_and_can_return_by_name_and_secret(server):
    connector, reminders = partial(connect, *server.address), []

    async def main():
        async with connector(name="host", room="den", role="play") as host:
            display = FakeDisplay()
            running = asyncio.create_task(visit(display, connector, remind=reminders.append))
            await display.until("call you")
            display.press("enter")
            await display.until("Rooms (2)")
            display.press("end", "enter")
            await display.until("Players (2)")
            display.page.pause()
            await display.until("You were away")
            display.page.resume(away_seconds=30)
            await display.until("Reconnected.")
            display.interrupt()
            await running
            async with connector(name=reminders[-1].split()[-1], room="den", reconnect=True) as again:
                await again.leave()
            return await host.fetch("tally", "den")

    assert asyncio.run(main()) == ({"name": "guest", "score": 0, "rounds": 3},)


def test_a_program_sends_at_once_and_can_pause(server):
    async def main():
        sent = []
        async with connect(*server.address, reconnect=True, trace=sent.append) as game:
            game.send("fire")
            assert ",up,command," in sent[-1]
            game.pause()
            async for event in game.events():
                if isinstance(event, Paused):
                    game.resume()
                elif isinstance(event, Reconnected):
                    break
            return event.previous.reason, game.welcome.id

    assert asyncio.run(main()) == ("left", 2)


def test_json_and_bots_rejoin_only_when_asked(server):
    def start(*command):
        arguments = [command_path(command[0]), *command[1:], *map(str, server.address)]
        process = stack.enter_context(subprocess.Popen(arguments, stdin=-1, stdout=-1, text=True))
        stack.callback(process.terminate)
        process.stdout.readline()
        return process

    with ExitStack() as stack:
        plain = start("gameclient379", "--display", "json", "--room", "a")
        asked = start("gameclient379", "--display", "json", "--room", "a", "--reconnect")
        bots = start("udpgame", "bots", "--reconnect")
        server.stop(signal.SIGTERM)
        server.start()
        assert json.loads(plain.stdout.readlines()[-1])["reason"] == "shutdown"
        welcome = next(event for event in map(json.loads, asked.stdout) if event["event"] == "welcome")
        assert (welcome["room"], welcome["previous"]["reason"]) == ("a", "shutdown")
        assert [bots.stdout.readline() for _ in range(2)] == [
            "bot-1: shutdown, score 0\n",
            "bot-1: joined main (grid)\n",
        ]


def test_the_users_key_is_made_once_and_only_they_can_read_it():
    key = load_identity()
    assert len(key) == 16
    assert load_identity() == key
    [file] = state_folder().iterdir()
    assert file.stat().st_mode & 0o077 == 0
    file.write_text('{"version": 2}')
    assert load_identity() == b""


def test_a_names_secret_gives_one_identity_on_every_machine():
    assert derive_identity("ada#sesame", b"one") == derive_identity(" ada#sesame", b"two")
    others = [("ada", b"one"), ("ada", b"two"), ("bo", b"one"), ("ada", b""), ("ada#sesame", b"")]
    assert len({derive_identity(*each) for each in others}) == len(others)
