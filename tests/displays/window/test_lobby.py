from tests.real_server import real_server
from udpgame import ConnectError, connect
from udpgame.app.summary import ExitSummary


def test_a_name_is_typed_a_room_is_created_and_the_score_comes_back_to_the_lobby(driver):
    remembered = []

    async def script():
        await driver.until("playing as guest")
        driver.press("n")
        await driver.until("call you")
        driver.type("n" * 26)
        driver.press("enter")
        await driver.until("1 to 25 characters, not 26")
        driver.press(*["backspace"] * 26)
        driver.type("Zoë#hush")
        await driver.until("Zoë#****")
        driver.press("enter")
        await driver.until("main")
        driver.press("c")
        await driver.until("New room")
        driver.type("den")
        driver.press("down", "right", "enter")
        await driver.until("crash · den")
        await driver.until("Zoë")
        driver.press("x")
        await driver.until("Final score: 0")
        await driver.until("den")
        assert "hush" not in driver.text
        driver.press("x")

    with real_server() as server:
        summary = driver.browse(driver.connector(server), script, save_name=remembered.append)
    assert (summary.lines, remembered) == (("Final score: 0",), ["Zoë#hush"])


def test_rooms_appear_as_they_open_and_can_be_watched_and_joined_with_the_mouse(driver):
    async def script():
        await driver.until("main")
        async with connect(*server.address, name="host", room="attic"):
            await driver.until("attic")
            driver.click("attic")
            driver.click("watch")
            await driver.until("watching grid · attic")
            driver.press("x")
            await driver.until("Rooms")
            driver.click("attic")
            await driver.until("Players (2)")
        driver.window.interrupt()

    with real_server() as server:
        assert driver.browse(driver.connector(server), script).lines == ("Final score: 0",)


def test_a_refusal_is_shown_and_the_lobby_goes_on(driver):
    async def script():
        await driver.until("main")
        async with connect(*server.address):
            await driver.until("High scores: grid\nNone yet")
            driver.press("enter")
            await driver.until("full")
        driver.press("x")

    with real_server(size=1) as server:
        assert driver.browse(driver.connector(server), script) == ExitSummary()


def test_alone_enter_plays_grid_against_bots(driver):
    async def script():
        await driver.until("Play against bots")
        driver.press("enter")
        await driver.until("Players (4)")
        driver.window.interrupt()

    with real_server("--game", "maze", size=64) as server:
        assert driver.browse(driver.connector(server), script, solo=True).lines == ("Final score: 0",)


def test_the_lobby_outlives_its_server(driver):
    async def script():
        await driver.until("main")
        server.process.terminate()
        await driver.until("The server has shut down")
        driver.press("enter")
        await driver.until("It is full")
        assert "try again" in driver.text
        driver.press("x")

    def connector(**options):
        if driver.connections:
            raise ConnectError("it is full")
        return driver.connector(server)(**options)

    with real_server() as server:
        assert driver.browse(connector, script).failure == "it is full"
