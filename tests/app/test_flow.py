import asyncio
from functools import partial

from tests.app.fake_display import FakeDisplay, words
from tests.real_server import real_server
from udpgame import ConnectError, connect
from udpgame.app.flow import App
from udpgame.app.forms import ask_name, ask_room
from udpgame.app.joining import JoinOptions


def test_a_refused_first_join_is_the_failure_in_the_summary():
    async def watch(server):
        options = JoinOptions(room="nowhere", role="watch")
        return await App(FakeDisplay(), partial(connect, *server.address), options).play()

    with real_server() as server:
        assert "no room called nowhere" in asyncio.run(watch(server)).failure


def test_a_refused_rematch_can_be_tried_again_and_asks_for_the_same_room_and_game():
    requests = []

    def connector(**request):
        requests.append((request["room"], request["game"]))
        if len(requests) == 2:
            raise ConnectError("the room is full")
        return connect(*server.address, **request)

    async def play():
        display = FakeDisplay()
        app = asyncio.create_task(App(display, connector, JoinOptions(room="den")).play())
        await display.until("Players (1)")
        async with connect(*server.address, room="den", lockstep=True) as hunter:
            for direction in ["up", "right", "down", "left"] * 2:
                hunter.send(direction)
                hunter.send("fire")
            await hunter.acknowledged()
        for expected in ("play again", "The room is full."):
            await display.until(expected)
            display.press("enter")
        await display.until("Score 0")
        display.press("x")
        return await app

    with real_server(size=2, period=0.01) as server:
        assert asyncio.run(play()).lines == ("Final score: 0",)
    assert requests == [("den", ""), ("den", "grid"), ("den", "grid")]


def test_the_selection_stays_on_its_room_and_a_narrow_display_shows_scores_on_request():
    def selected(menu):
        items = [item for section in menu.sections for item in section.items]
        return words(items[menu.selected].cells[:1])

    async def browse(server):
        display, connector = FakeDisplay(columns=40), partial(connect, *server.address)
        app = asyncio.create_task(App(display, connector, JoinOptions()).browse())
        assert selected(await display.until("Rooms (1)")) == "main"
        async with connector(room="attic"):
            menu = await display.until("Rooms (2)")
        assert (selected(menu), menu.panels) == ("main", ())
        display.press("s")
        assert not (await display.until("High scores: grid")).sections
        display.press("s", "x")
        assert not (await app).failure

    with real_server() as server:
        asyncio.run(browse(server))


def test_a_suggested_name_can_be_edited_and_its_secret_is_in_no_content():
    async def edit():
        asking = asyncio.create_task(ask_name(display := FakeDisplay(), "ada#sesame"))
        await display.until("call you")
        display.press("home", "delete", "right")
        display.page.type("X")
        display.page.type("\x1b")
        [field] = display.page.content().fields
        assert (field.text, field.cursor) == ("dXa#******", 2)
        display.press("enter")
        return await asking

    assert asyncio.run(edit()) == "dXa#sesame"


def test_a_display_may_fill_in_whole_fields():
    async def fill():
        asking = asyncio.create_task(ask_room(display := FakeDisplay(), ["grid", "crash"], "grid"))
        assert (await display.until("New room")).fields[1].choices == ["grid", "crash"]
        for index, text in [(0, "attic"), (0, "den"), (1, "crash"), (1, "chess"), (-1, "2"), (9, "2")]:
            display.page.fill(index, text)
        display.press("enter")
        return await asking

    assert asyncio.run(fill()) == ("den", "crash", 0)


def test_a_guest_who_was_sent_to_a_room_goes_there_and_then_to_the_lobby():
    async def visit(server):
        display, connector = FakeDisplay(), partial(connect, *server.address)
        app = App(display, connector, JoinOptions("ada", room="den"))
        visiting = asyncio.create_task(app.welcome_guest(ask_name=False))
        await display.until("grid · den")
        display.press("x")
        await display.until("Rooms (")
        display.press("x")
        assert not (await visiting).failure

    with real_server() as server:
        asyncio.run(visit(server))
