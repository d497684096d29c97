import asyncio
import os
import subprocess
import sys

import pygame
import pytest

from tests.client_urwid.pty_client import COMMAND
from tests.real_server import MAX_WAIT, real_server
from udpgame import Told, connect
from udpgame.app.flow import App
from udpgame.app.joining import JoinOptions
from udpgame.displays.window import world


def test_held_keys_steer_until_released_and_losing_focus_releases_them(driver):
    async def script():
        await driver.until("Level 1")
        for key in ("right", "right", "space", "I"):
            driver.hold(key)
        driver.release("i")
        driver.post(pygame.WINDOWFOCUSLOST)
        await driver.until(lambda: "trigger 0" in driver.sent)
        driver.post(pygame.QUIT)

    with real_server("--game", "shooter") as server:
        assert driver.play(server, script).reason == "left"
    assert driver.sent == ["steer 1 0", "trigger 1", "steer 1 -1", "steer 1 0", "steer 0 0", "trigger 0"]


def test_under_a_cyrillic_layout_a_key_is_known_by_its_position(driver):
    async def script():
        await driver.until("Level 1")
        driver.post(pygame.KEYDOWN, key=ord("ш"), scancode=pygame.KSCAN_I, mod=0, unicode="ш")
        driver.post(pygame.KEYUP, scancode=pygame.KSCAN_I)
        driver.post(pygame.KEYDOWN, key=0x441, scancode=pygame.KSCAN_C, mod=pygame.KMOD_LCTRL, unicode="")

    with real_server("--game", "shooter") as server:
        assert driver.play(server, script).reason == "left"
    assert driver.sent == ["steer 0 -1", "steer 0 0"]


def test_a_game_without_releases_gets_repeats_and_none_of_the_displays_keys(driver):
    async def script():
        await driver.until("Players (1)")
        for key in ("left", "left", "home", "backspace", "?"):
            driver.hold(key)
        await driver.until("A shoot-out")
        driver.press("esc")
        await driver.until(lambda: "A shoot-out" not in driver.text)
        driver.click("leave")

    with real_server() as server:
        assert driver.play(server, script).reason == "left"
    assert driver.sent == ["left", "left"]


@pytest.mark.parametrize("size", [(1120, 672), (700, 800)])
def test_a_click_names_the_point_of_the_world_under_it(driver, monkeypatch, size):
    areas, draw = [], world.World.draw
    monkeypatch.setattr(world.World, "draw", lambda *given: areas.append(given[2]) or draw(*given))

    async def script():
        driver.window.resize(size)
        await driver.until(lambda: driver.window.canvas.surface.size == size and "Waypoints" in driver.text)
        area = areas[-1]
        driver.click((area.left - 5, area.top))
        driver.click((area.left + area.width // 4, area.centery))
        await driver.until(lambda: driver.sent)
        driver.press("x")

    with real_server("--game", "henry", "--set", "henry.wait=0", "--set", "henry.period=0.2") as server:
        driver.play(server, script)
    [(verb, x, y)] = map(str.split, driver.sent)
    assert (verb, float(x), float(y)) == ("goto", pytest.approx(250, abs=3), pytest.approx(350, abs=3))


def test_the_killed_see_their_score_and_can_play_again(driver):
    async def script():
        await driver.until("Players (1)")
        async with connect(*server.address, lockstep=True) as hunter:
            for direction in ["up", "right", "down", "left"] * 2:
                hunter.send(direction)
                hunter.send("fire")
            await hunter.acknowledged()
        await driver.until("Shot by")
        assert "Your score: 0" in driver.text
        driver.press("enter")
        await driver.until("Players (1)\n  0 player")
        driver.press("x")

    with real_server(size=2, period=0.01) as server:
        assert driver.play(server, script).reason == "left"
    assert [connection.goodbye.reason for connection in driver.connections] == ["killed", "left"]


def test_a_spectator_follows_each_player_in_turn_and_sees_the_shutdown(driver):
    async def script():
        async with connect(*server.address, name="one"), connect(*server.address, name="two"):
            await driver.until("Players (2)")
            driver.press("tab")
            await driver.until("watching one")
            driver.press("space", "tab")
            await driver.until("watching two")
            server.process.terminate()
            await driver.until("The server has shut down")
            driver.press("x")

    def watch(window):
        return App(window, driver.connector(server), JoinOptions(role="watch")).play()

    with real_server() as server:
        assert driver.run(watch, script).lines == ("The server shut down.",)
    assert driver.sent == []


def test_the_projector_fills_the_screen_until_it_is_turned_off(driver):
    async def script():
        await driver.until("watching")
        for wanted in (True, False):
            driver.press("p")
            async with asyncio.timeout(MAX_WAIT):
                while driver.window.fullscreen != wanted:
                    await asyncio.sleep(0.005)
        driver.press("x")

    with real_server() as server:
        driver.run(
            lambda window: App(window, driver.connector(server), JoinOptions(role="watch")).play(), script
        )


def refusal(command, **changes):
    unset = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER", "XDG_RUNTIME_DIR")
    environment = {name: value for name, value in os.environ.items() if name not in unset} | changes
    run = subprocess.run(
        [*command, "--display", "window"], env=environment, capture_output=True, text=True, timeout=MAX_WAIT
    )
    assert (run.returncode, run.stdout) == (1, "")
    [line] = run.stderr.splitlines()
    return line


def test_without_the_extra_it_says_how_to_install_it():
    command = [*COMMAND[:-1], f"import sys; sys.modules['pygame'] = None; {COMMAND[-1]}"]
    assert "-m pip install 'udpgame[window]'" in refusal(command)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a desktop needs no variable")
@pytest.mark.parametrize("changes", [{}, {"SDL_VIDEODRIVER": "x11"}])
def test_without_a_screen_it_says_so(changes):
    assert "no screen for a window" in refusal(COMMAND, **changes)


def test_a_games_message_is_shown(driver):
    async def script():
        await driver.until("Players (1)")
        driver.connections[0]._add_update(Told("mind the gap"))
        await driver.until("mind the")
        driver.press("x")

    with real_server() as server:
        driver.play(server, script)
