"""Several terminals in one process, as the telnet server has them."""

import asyncio
from functools import partial, wraps
from types import SimpleNamespace

import pytest

from client_urwid.draw.menus import menu_widget
from client_urwid.screen.cells import Cells
from client_urwid.screen.diff import TerminalOptions
from client_urwid.screen.terminal import Terminal
from tests.bench.frame import TELNET_FRAME_SECONDS, frames
from tests.client_urwid.screens import Screen, shown
from tests.real_server import MAX_WAIT, real_server
from udpgame import Moment, connect
from udpgame.app.content import Menu, MenuItem, MenuSection
from udpgame.app.flow import App, visit
from udpgame.app.joining import JoinOptions
from udpgame.app.replay import ReplayPlayer
from udpgame.games import Span
from udpgame.games.grid import GAME as GRID
from udpgame.games.grid.codec import GridView, PlayerView
from udpgame.storage.replay import ReplayError

LATE_CURSOR_REPORT = "\x1b[1;2R"


def in_a_loop(test):
    return wraps(test)(lambda *args, **kwargs: asyncio.run(test(*args, **kwargs)))


class Guest(Screen):
    def __init__(self, size=(80, 24), options=TerminalOptions()):  # noqa: B008
        super().__init__(*size)
        self.delay = 0
        self.terminal = Terminal(self.feed, size, options, pace=lambda: self.delay)

    def start(self, task):
        self.task = asyncio.create_task(task)
        return self

    async def do(self, keys, expect, gone=False):
        self.terminal.feed(keys.encode())
        for _ in range(MAX_WAIT * 50):
            if (expect in self.text) != gone:
                return
            assert not self.task.done(), self.task.result()
            await asyncio.sleep(0.02)
        raise AssertionError(f"waited for {expect!r} in\n{self.text}")


async def arrive(server, name, **how):
    guest = Guest(**how)
    guest.start(visit(guest.terminal, partial(connect, *server.address)))
    await guest.do("", "call you")
    await guest.do(f"{LATE_CURSOR_REPORT}{name}\r\n", "Rooms (")
    await guest.do("", f"playing as {name}")
    return guest


def play(server, options, **link):
    guest = Guest()
    return guest.start(App(guest.terminal, partial(connect, *server.address, **link), options).play())


@in_a_loop
async def test_friends_create_join_and_watch_a_room_and_its_tally_lasts():
    with real_server() as server:
        ada, bo = (
            await arrive(server, "ada"),
            await arrive(server, "bo", options=TerminalOptions(unicode=False)),
        )
        await ada.do("c", "New room")
        await ada.do("n" * 26 + "\r", "1 to 25 characters")
        await ada.do("\x15den\r", "grid · den")
        await bo.do("", "Rooms (2)")
        await bo.do("\x1b[B\r", "Players (2)")
        assert bo.terminal.in_game
        await ada.do("\x7f", "Host of den")
        await ada.do("\r", "Players (2)")

        cy = await arrive(server, "cy", size=(50, 16))
        await cy.do("", "2 playing")
        await cy.do("kw", "Waiting for the first", gone=True)
        await cy.do("", "watching ada")  # The board does not fit, so somebody is followed.
        await cy.do("\t", "watching bo")

        await bo.do("x", "Final score: 0")
        await bo.do("", "Tally")
        await ada.do("", "Players (1)")
        assert "0 bo" in ada.text
        assert bo.received.isascii()
        assert not bo.terminal.in_game
        for guest in (ada, bo, cy):
            guest.terminal.feed(b"\x03")
        assert await asyncio.gather(ada.task, bo.task, cy.task) == ["Final score: 0\n"] * 2 + [""]


@in_a_loop
async def test_a_refusal_is_shown_in_the_lobby_which_fits_any_size():
    with real_server() as server:
        guest = await arrive(server, "ada")
        assert "…" not in guest.text
        await guest.do("iw", "nobody is playing")
        for size in [(1, 1), (2, 30), (9, 4), (200, 2), (76, 22), (300, 90)]:
            guest.terminal.resize(*size)
            guest.terminal.feed(b"\x1b[A\x1b[<0;1;1M")
            await asyncio.sleep(0.03)
        guest.terminal.resize(80, 24)
        await guest.do("n", "call you")
        for size in [(1, 1), (5, 30), (200, 2), (12, 6), (80, 24)]:
            guest.terminal.resize(*size)
            guest.terminal.feed(b"\x1b[A\x1b[<0;1;1M")
            await asyncio.sleep(0.03)
        await guest.do("\x15bo#sesame", "bo#******")
        await guest.do("\r", "playing as bo")
        assert b"sesame" not in guest.received
        guest.terminal.interrupt()
        assert await guest.task == ""


@in_a_loop
async def test_a_guest_is_asked_for_the_secret(tmp_path):
    (secret := tmp_path / "secret").write_text("sesame\n")
    with real_server("--secret-file", secret) as server:
        guest = Guest()
        guest.start(visit(guest.terminal, partial(connect, *server.address)))
        await guest.do("", "know its secret")
        await guest.do("barley\r", "not the secret")
        await guest.do("sesame\r", "call you")
        await guest.do("\r", "playing as guest")
        guest.terminal.interrupt()
        await guest.task


@in_a_loop
async def test_a_key_is_sent_before_any_drawing_and_even_while_frames_wait():
    with real_server() as server:
        trace = []
        guest = play(server, JoinOptions(), trace=trace.append)
        await guest.do("", "Score 0")
        guest.delay, drawn = 0.01, len(guest.received)
        trace.clear()
        guest.terminal.feed(b"?j")
        assert any(",up,command," in row for row in trace)
        guest.terminal.feed(b"?")
        await asyncio.sleep(0.1)
        assert len(guest.received) == drawn
        guest.delay = 0
        await guest.do("", "close this")
        guest.terminal.interrupt()
        await guest.task


@in_a_loop
async def test_the_invitation_stays_until_the_host_plays(monkeypatch):
    monkeypatch.setattr("udpgame.app.invitation.INVITATION_SECONDS", 0)
    with real_server("--game", "crash") as server:
        host, options = Guest(), JoinOptions(room="den")
        host.start(App(host.terminal, partial(connect, *server.address), options, "come").play())
        await host.do("", "0 of 1 ready")
        assert "Friends join with  come" in host.text
        await host.do("\r", "Friends join with", gone=True)
        host.terminal.interrupt()
        await host.task


@in_a_loop
async def test_clicks_and_messages_reach_their_games():
    with real_server("--set", "henry.wait=0.1") as server:
        eater, walker = play(server, JoinOptions(game="henry")), play(server, JoinOptions("ada", game="maze"))
        await walker.do("", "Welcome, ada")
        await eater.do("", "Waypoints 0")
        await eater.do("\x1b[<0;3;4M\x1b[<0;54;21M", "Waypoints 2")
        for guest in (eater, walker):
            guest.terminal.interrupt()
            await guest.task


def recording(damaged_at=None):
    """A minute of grid, in which the first player's score is the tick."""

    def moments(start):
        for tick in range(start, 62):
            if tick == damaged_at:
                raise ReplayError("it is damaged")
            view = GridView(4, (PlayerView(1, 0, 0, "up", tick), PlayerView(2, 3, 3, "up", 0)), ())
            yield Moment(view, tick, 1, 0, names={1: "ada", 2: "bo"}, spectator=True)

    header = SimpleNamespace(period=1)
    return SimpleNamespace(
        game=GRID, header=header, first_tick=1, last_tick=61, complete=True, rounds=(), moments=moments
    )


@in_a_loop
async def test_a_replay_pauses_seeks_follows_and_speeds_up():
    viewer = Guest()
    viewer.start(ReplayPlayer(viewer.terminal, recording()).run())
    await asyncio.sleep(0)
    await viewer.do(" \t", "paused")
    await viewer.do("", "Score 1 ")
    await viewer.do("\x1b[C\x1b[C", "Score 11 ")
    await viewer.do("\x1b[D.", "Score 7 ")
    await viewer.do(",,", "Score 5 ")
    await viewer.do("9", "0:54/1:00")
    await viewer.do("+++++ ", "The end.")
    assert "16x" in viewer.text
    viewer.terminal.feed(b"x")
    await viewer.task


@in_a_loop
async def test_a_replay_plays_up_to_its_damage_and_names_it():
    viewer = Guest()
    viewer.start(ReplayPlayer(viewer.terminal, recording(damaged_at=3)).run())
    await asyncio.sleep(0)
    await viewer.do("\t+++", "it is damaged")
    assert "Score 2 " in viewer.text
    viewer.terminal.interrupt()
    await viewer.task


@in_a_loop
async def test_a_crash_round_averages_under_600_bytes_a_frame():
    sizes = [size for _, size in frames("crash", 200, interval=TELNET_FRAME_SECONDS)]
    assert 20 < sum(sizes) / len(sizes) < 600


@in_a_loop
async def test_a_click_selects_a_game_in_the_lobby_and_a_second_click_plays_it():
    with real_server() as server:
        guest = await arrive(server, "ada")
        column, row = guest.find("shooter")
        click = f"\x1b[<0;{column + 1};{row + 1}M"
        await guest.do(click, "High scores: shooter")
        await guest.do(click, "Level 1")
        guest.terminal.interrupt()
        await guest.task


@pytest.mark.parametrize("selected", [0, 500, 999])
def test_a_long_list_shows_its_selected_row(selected):
    items = [MenuItem((Span(f"room {number}."),), "grid", number) for number in range(1000)]
    menu = Menu("", (), [MenuSection("Rooms", items)], selected, (), None, (), ())
    screen = shown(Cells.of(menu_widget(menu, (80, 24), True, print).render((80, 24))))
    assert screen.cell(*screen.find(f"room {selected}.")).reverse
