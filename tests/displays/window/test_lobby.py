from tests.real_server import real_server
from udpgame import ConnectError, connect
from udpgame.displays import window


def test_a_name_is_typed_a_room_is_created_and_the_score_comes_back_to_the_lobby(desk):
    remembered = []

    async def story():
        await desk.until("guest")
        desk.type("n" * 26)
        desk.press("enter")
        await desk.until("1 to 25 characters, not 26")
        desk.press(*["backspace"] * 26)
        desk.type("Zoë#hush")
        await desk.until("Zoë#****")
        desk.press("enter")
        await desk.until("main")
        desk.press("c")
        await desk.until("Create a room")
        desk.press("down", "enter")
        await desk.until("The room's name")
        desk.type("den")
        desk.press("enter")
        await desk.until("crash  den")
        await desk.until("Zoë")
        desk.press("x")
        await desk.until("Final score: 0")
        await desk.until("den")
        assert "hush" not in desk.text
        desk.press("x")

    with real_server() as server:
        goodbye = desk.visit(window.lobby(desk.dial(server), "guest", remember=remembered.append), story)
    assert (goodbye.reason, remembered) == ("left", ["Zoë#hush"])


def test_rooms_appear_as_they_open_and_can_be_watched_and_joined_with_the_mouse(desk):
    async def story():
        desk.press("enter")
        await desk.until("main")
        async with connect(*server.address, name="host", room="attic"):
            await desk.until("attic")
            desk.click("attic")
            desk.click("watch")
            await desk.until("following host")
            desk.press("x")
            await desk.until("Rooms")
            desk.click("attic")
            await desk.until("Players (2)")
        desk.screen.close()

    with real_server() as server:
        assert desk.visit(window.lobby(desk.dial(server), "guest"), story).reason == "left"


def test_a_refusal_is_shown_and_the_lobby_goes_on(desk):
    async def story():
        desk.press("enter")
        await desk.until("main")
        async with connect(*server.address):
            desk.press("s")
            await desk.until("High scores")
            desk.press("enter")
            await desk.until("Nobody has scored yet")
            desk.press("x")
            await desk.until("Rooms")
            desk.press("enter")
            await desk.until("full")
        desk.press("x")

    with real_server(size=1) as server:
        assert desk.visit(window.lobby(desk.dial(server), "guest"), story) is None


def test_alone_enter_plays_grid_against_bots(desk):
    async def story():
        await desk.until("Play against bots")
        desk.press("enter")
        await desk.until("Players (4)")
        desk.screen.close()

    with real_server("--game", "maze", size=64) as server:
        assert desk.visit(window.lobby(desk.dial(server), "guest", solo=True), story).reason == "left"


def test_the_lobby_outlives_its_server(desk):
    async def story():
        desk.press("enter")
        await desk.until("main")
        server.process.terminate()
        await desk.until("The server has gone")
        desk.press("enter")
        await desk.until("try again")
        assert "no answer" in desk.text
        desk.press("x")

    def dial(**options):
        if desk.connections:
            raise ConnectError("no answer", "silence")
        return desk.dial(server)(**options)

    with real_server() as server:
        assert desk.visit(window.lobby(dial, "guest"), story) is None
