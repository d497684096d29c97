import asyncio
import random
from dataclasses import replace
from functools import partial

import pytest

from client_urwid.draw.camera import Camera
from tests.app.fake_display import FakeDisplay, words
from tests.real_server import SHORT_BREAKS, real_server
from udpgame import Moment, connect
from udpgame.app.flow import App
from udpgame.app.joining import JoinOptions
from udpgame.app.match_text import match_banner
from udpgame.app.name_tags import FIRST_TAG_ID, Letters
from udpgame.app.room_view import RoomView
from udpgame.app.standings import standings_panel
from udpgame.games import Viewport
from udpgame.games.grid.codec import GridView, PlayerView
from udpgame.games.grid.frontend import GridFrontend
from udpgame.protocol.room_state import Phase, RoomState, Standing, Status


def start(server, name, role="play", projector=False):
    display = FakeDisplay()
    app = App(display, partial(connect, *server.address), JoinOptions(name, room="den", role=role))
    app.projector, app.address_of = projector, lambda room: f"come to {room}"
    return display, asyncio.create_task(app.play())


async def choose(host, **choices):
    host.press("backspace")
    labels = [field.label for field in (await host.until("Host of den")).fields]
    for label, text in choices.items():
        host.page.fill(labels.index(label), text)
    host.press("enter")


def test_a_host_sets_a_password_runs_a_match_and_removes_an_impostor():
    async def play(server):
        ada, playing = start(server, "ada")
        await ada.until("('backspace', 'host')")
        projector, watching = start(server, "screen", "watch", projector=True)
        _, removed = start(server, "ADA")
        assert (await projector.until("ADA (2)")).hud.address == "come to den"
        await ada.until("ADA (2)")
        await choose(ada, Match="first to 1", Password=" open ", Remove='"ADA (2)"')
        assert (await removed).lines[0] == "The host has removed you from the room."

        bo, leaving = start(server, "bo")
        for prompt, password in (("needs a password", "shut"), ("not the password", "open")):
            await bo.until(prompt)
            bo.page.fill(0, password)
            bo.press("enter")
        for display in (ada, bo):
            await display.until("('enter', 'ready')")
            display.press("enter")
        while (await bo.until("first to 1")).scene.banner:
            await asyncio.sleep(0.005)
        bo.press("x")
        for display in (ada, projector):
            await display.until("ada wins the match")
        assert ("enter", "rematch") in (await ada.until("rematch")).hud.hints
        ada.press("backspace")
        await ada.until("(unchanged)")
        for display in (ada, projector):
            display.interrupt()
        assert not any(summary.failure for summary in await asyncio.gather(playing, watching, leaving))

    with real_server(prelude=SHORT_BREAKS) as server:
        asyncio.run(play(server))


def test_a_host_who_has_been_shot_can_still_choose_a_match():
    async def play(server):
        ada, playing = start(server, "ada")
        await ada.until("('backspace', 'host')")
        async with connect(*server.address, name="hunter", room="den", lockstep=True) as hunter:
            for direction in ["up", "right", "down", "left"] * 2:
                hunter.send(direction)
                hunter.send("fire")
            await hunter.acknowledged()
            content = await ada.until("This game: +0")
            assert list(map(words, content.scene.panels[0].lines)) == ["  1 hunter", "  0 ada"]
            await choose(ada, Match="first to 2")
            await ada.until("Match: first to 2 wins")
        ada.interrupt()
        await playing

    with real_server(size=2, period=0.01) as server:
        asyncio.run(play(server))


def crowd(count):
    return tuple(Standing(f"guest{id}", id, 30 - id, 0, Status.WAITING) for id in range(1, count + 1))


@pytest.mark.parametrize("seed", range(20))
def test_the_projector_tells_19_grid_players_apart(seed):
    span = 16 if seed % 2 else 5  # Or all in one corner.
    cells = random.Random(seed).sample([(x, y) for x in range(span) for y in range(span)], 19)
    view = GridView(16, tuple(PlayerView(id, x, y, "up", 0) for id, (x, y) in enumerate(cells, 1)), ())
    moment, room = Moment(view, 1, 0.2, 0, spectator=True), RoomView(projector=True)
    room.mirror.state = RoomState(standings=crowd(19))
    scene = room.add_to(GridFrontend().scene(room.add_standings(moment), Viewport(), 0), moment, 22, False)

    board = ["".join(character for character, _ in line) for line in Camera().render(scene, 54, 20).lines]
    letters = {words(line).split()[2]: words(line).split()[1] for line in scene.panels[0].lines}
    assert len(set(letters.values())) == 19
    tags = {entity.id - FIRST_TAG_ID: entity.art[0] for entity in scene.entities}
    for id, (x, y) in enumerate(cells, 1):
        assert board[y][2 * x] == "^"
        if tags[id] == f"guest{id}":
            assert any(tags[id] in row for row in board[max(y - 1, 0) : y + 2])
        else:
            assert board[y][2 * x + 1] == letters[f"guest{id}"]


def test_a_player_keeps_their_letter_which_is_their_initial_if_that_is_free():
    letters = Letters()
    assert letters.assign({1: "ada", 2: "abe", 3: "bo", 4: "李"}) == {1: "A", 2: "E", 3: "B", 4: "C"}
    assert letters.assign({5: "abe", 6: "eve"}) == {5: "E", 6: "V"}


def test_the_standings_always_show_the_players_own_row_and_a_labels_number():
    rows = (
        Standing("gone", 0, 99, 0, Status.AWAY),
        *crowd(8),
        Standing("bartholomew the third (2)", 9, 0, 0, Status.READY),
    )
    panel = standings_panel(RoomState(Phase.WAITING, standings=rows), 9, 3, {}, {})
    assert list(map(words, panel.lines)) == ["0  29  guest1", "0  28  guest2", "0   0 +bartholom(2)"]


def test_the_banner_between_rounds_says_who_won_and_who_is_ready():
    rows = (Standing("ada", 1, 3, 2, Status.READY), *crowd(5))
    state = RoomState(Phase.WAITING, 3, 2, "ada", status=Status.WAITING, standings=rows)
    assert list(filter(None, map(words, match_banner(state, 12)))) == [
        "ada wins round 2",
        "ada 2, guest1 0, guest2 0",
        "Ready: ada",
        "Not ready: guest1, guest2, guest3 +2",
        "Round 3 in 12 s",
        "enter ready",
    ]
    assert match_banner(replace(state, phase=Phase.COUNTDOWN), 3) == ()
