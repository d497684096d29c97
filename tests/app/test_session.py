import asyncio
from dataclasses import replace
from types import SimpleNamespace

import pytest

from tests.app.fake_display import FakeDisplay, words
from udpgame import Goodbye, LinkReport, Moment, Told
from udpgame.app.keyboard import Keyboard
from udpgame.app.link import LinkStatus, link_line
from udpgame.app.session import GameSession
from udpgame.app.text import ALARM, DIM, WARNING
from udpgame.games import Frontend, Scene
from udpgame.games.grid import GAME as GRID
from udpgame.games.grid.codec import GridView, PlayerView

GOOD_LINK = LinkReport(0.0304, 0, 0, 0, False)
VIEW = GridView(100, (PlayerView(1, 10, 10, "up", 0), PlayerView(2, 50, 50, "up", 0)), ())


class Table(Frontend):
    keys = {"a": "table a"}  # noqa: RUF012

    def scene(self, moment, viewport, now):
        return Scene(1, 1, ())


class Echo(Table):
    def press(self, key, moment, held):
        return key


class Releasing:
    def release(self, key, moment):
        return f"release {key}"


class Holding(Releasing, Echo):
    pass


class FakeConnection:
    messages = SimpleNamespace(send=lambda message: False)

    def __init__(self, frontend=GRID.frontend, player=1, has_view=True):
        self.game = replace(GRID, frontend=frontend)
        self.welcome = SimpleNamespace(period=0.1, id=player, room="main")
        moment = Moment(VIEW, 1, 0.2, player, names={1: "ada", 2: "bo"}, spectator=not player)
        self.moment = moment if has_view else None
        self.link, self.goodbye = GOOD_LINK, None
        self.sent = []
        self.send = self.sent.append
        self.queue = asyncio.Queue()

    async def events(self):
        while True:
            yield await self.queue.get()


def sent_for(connection, presses, releases=()):
    async def play():
        session = GameSession(FakeDisplay(), connection)
        for key, repeat in presses:
            session.press(key, repeat)
        for key in releases:
            session.release(key)

    asyncio.run(play())
    return connection.sent


def test_only_the_contracts_keys_reach_a_game():
    allowed = ["a", "7", "é", "up", "down", "left", "right", "space", "enter"]
    others = ["f5", "backspace", "ctrl a", "tab", "shift tab", "?", "esc", "home", "wheel up", "\x7f", ""]
    presses = [(key, False) for key in [*others, *allowed]]
    assert sent_for(FakeConnection(Holding), presses, releases=[*others, "x"]) == allowed


@pytest.mark.parametrize(("frontend", "sent"), [(Echo, ["a", "a"]), (Holding, ["a", "release a"])])
def test_a_held_key_repeats_unless_the_game_handles_releases(frontend, sent):
    assert sent_for(FakeConnection(frontend), [("a", False), ("a", True)], releases=["a"]) == sent


def test_a_game_that_binds_a_cyrillic_letter_gets_it_and_not_the_keys_position():
    class Russian(Table):
        keys = {"ш": "its own", "o": "by position"}  # noqa: RUF012

    async def play():
        display, connection = FakeDisplay(), FakeConnection(Russian)
        display.page = GameSession(display, connection)
        keyboard = Keyboard(display)
        keyboard.press(1, "i", "Ш")
        keyboard.press(2, "o", "щ")
        return connection.sent

    assert asyncio.run(play()) == ["its own", "by position"]


def test_a_frontend_that_handles_releases_can_still_ask_for_repeats():
    class Repeating(Holding):
        handles_releases = False

    assert sent_for(FakeConnection(Repeating), [("a", False), ("a", True)]) == ["a", "a"]


@pytest.mark.parametrize(("frontend", "sent"), [(Table, ["table a"]), (Echo, [])])
def test_before_the_first_view_only_a_plain_table_of_keys_works(frontend, sent):
    assert sent_for(FakeConnection(frontend, has_view=False), [("a", False)]) == sent


def test_a_spectators_keys_reach_no_game():
    assert sent_for(FakeConnection(Holding, player=0), [("a", False), ("up", False)], releases=["a"]) == []


def test_in_a_world_that_scrolls_a_spectator_follows_somebody_and_can_look_around():
    async def watch():
        session = GameSession(display := FakeDisplay(), FakeConnection(player=0))
        assert words(session.content().hud.title) == "watching grid · main"
        display.set_scrolls(True)
        assert session.content().scene.focus == (10, 10)
        session.press("down")
        assert session.content().scene.focus == (10, 14)
        session.press("tab")
        content = session.content()
        assert (words(content.hud.title), content.scene.focus) == ("watching bo · main", (50, 50))

    asyncio.run(watch())


@pytest.mark.parametrize(("key", "rematch"), [("enter", True), ("x", False)])
def test_the_end_shows_the_last_message_and_the_score_and_a_held_key_answers_nothing(key, rematch):
    async def play():
        display, connection = FakeDisplay(), FakeConnection()
        running = asyncio.create_task(GameSession(display, connection).run())
        connection.queue.put_nowait(Told("Look out"))
        connection.queue.put_nowait(Goodbye("killed", 3, "shot by bo"))
        notices = (await display.until("Your score")).hud.notices
        assert list(map(words, notices[:2])) == ["Look out", "Shot by bo.  Your score: 3"]
        display.page.press("enter", repeat=True)
        display.press(key)
        return await running

    assert asyncio.run(play()) is rematch


@pytest.mark.parametrize(
    ("link", "text", "style"),
    [
        (GOOD_LINK, "rtt 30 ms  loss 0%", DIM),
        (LinkReport(0.1, 0.14, 0, 0, False), "rtt 100 ms  loss ↑14% ↓0%", WARNING),
        (LinkReport(0.1, 0.1, 0.15, 0, False), "rtt 100 ms  loss ↑10% ↓15%", ALARM),
        (LinkReport(0.1, 0, 0, 3.2, True), "link stalled", ALARM),
        (LinkReport(0.1, 0, 0, 0, False, 9.2), "rtt 100 ms  slow link: 9 of 30 updates a second", WARNING),
    ],
)
def test_the_link_line(link, text, style):
    assert (words(link_line(link, 1 / 30)), link_line(link, 1 / 30)[-1].style) == (text, style)


def test_a_stall_is_counted_and_its_end_is_announced_briefly():
    status, stalled = LinkStatus(GOOD_LINK, 0), LinkReport(0.1, 0, 0, 1, True)
    notices = []
    for link, now in [(stalled, 1), (stalled, 3), (GOOD_LINK, 4), (GOOD_LINK, 7)]:
        assert status.update(link, now)
        notices.append(words(status.notice))
    assert notices == [
        "Connection lost. Reconnecting (1 s)",
        "Connection lost. Reconnecting (3 s)",
        "Updates are back, after 4 s.",
        "",
    ]
