import os
import subprocess
import sys

import pygame
import pytest

from tests.client_urwid.pty_client import COMMAND
from tests.real_server import PATIENCE, real_server
from udpgame import ConnectError, LinkReport, Told, connect
from udpgame.displays import window
from udpgame.displays.window import live, world


def test_held_keys_steer_until_released_and_losing_focus_releases_them(desk):
    async def story():
        await desk.until("Level 1")
        for key in ("right", "right", "space", "I"):
            desk.hold(key)
        desk.release("i")
        desk.post(pygame.WINDOWFOCUSLOST)
        await desk.until(lambda: "trigger 0" in desk.sent)
        desk.post(pygame.QUIT)

    with real_server("--game", "shooter") as server:
        assert desk.visit(window.play(desk.dial(server)), story).reason == "left"
    assert desk.sent == ["steer 1 0", "trigger 1", "steer 1 -1", "steer 1 0", "steer 0 0", "trigger 0"]


def test_a_game_without_releases_gets_repeats_and_none_of_the_displays_keys(desk):
    async def story():
        await desk.until("Players (1)")
        for key in ("left", "left", "tab", "?"):
            desk.hold(key)
        await desk.until("A shoot-out")
        desk.press("esc")
        await desk.until(lambda: "A shoot-out" not in desk.text)
        desk.click("leave")

    with real_server() as server:
        assert desk.visit(window.play(desk.dial(server)), story).reason == "left"
    assert desk.sent == ["left", "left"]


@pytest.mark.parametrize("size", [(1120, 672), (700, 800)])
def test_a_click_names_the_point_of_the_world_under_it(desk, monkeypatch, size):
    areas, draw = [], world.World.draw
    monkeypatch.setattr(world.World, "draw", lambda *given: areas.append(given[2]) or draw(*given))

    async def story():
        desk.screen.resize(size)
        await desk.until(lambda: desk.screen.surface.size == size and "Waypoints" in desk.text)
        area = areas[-1]
        desk.click((area.left - 5, area.top))
        desk.click((area.left + area.width // 4, area.centery))
        await desk.until(lambda: desk.sent)
        desk.press("x")

    with real_server("--game", "henry", "--set", "henry.wait=0", "--set", "henry.period=0.2") as server:
        desk.visit(window.play(desk.dial(server)), story)
    [(verb, x, y)] = map(str.split, desk.sent)
    assert (verb, float(x), float(y)) == ("goto", pytest.approx(250, abs=3), pytest.approx(350, abs=3))


def test_the_killed_see_their_score_and_can_play_again(desk, monkeypatch):
    monkeypatch.setattr(live, "SETTLE_SECONDS", 0)

    async def story():
        await desk.until("Players (1)")
        async with connect(*server.address, lockstep=True) as hunter:
            for direction in ["up", "right", "down", "left"] * 2:
                hunter.send(direction)
                hunter.send("fire")
            await hunter.acknowledged()
        await desk.until("Game over")
        assert "Final score: 0" in desk.text
        desk.press("enter")
        await desk.until("Players (1)\n  0 player")
        desk.press("x")

    with real_server(size=2, period=0.01) as server:
        assert desk.visit(window.play(desk.dial(server)), story).reason == "left"
    assert [connection.goodbye.reason for connection in desk.connections] == ["killed", "left"]


def test_a_spectator_follows_each_player_in_turn_and_sees_the_shutdown(desk):
    async def story():
        async with connect(*server.address, name="one"), connect(*server.address, name="two"):
            await desk.until("Players (2)")
            await desk.until("following one")
            desk.press("space", "tab")
            await desk.until("following two")
            server.process.terminate()
            await desk.until("The server has shut down")
        assert "Final score" not in desk.text
        desk.press("x")

    with real_server() as server:
        assert desk.visit(window.play(desk.dial(server), watch=True), story).reason == "shutdown"
    assert desk.sent == []


def test_a_refused_first_join_is_the_callers_to_report(desk):
    with real_server() as server, pytest.raises(ConnectError, match="no room called nowhere"):
        desk.visit(window.play(desk.dial(server), room="nowhere", watch=True), lambda: desk.until("never"))


@pytest.mark.parametrize(
    ("link", "text"),
    [
        (LinkReport(0.0304, 0, 0, 0, False), "● 30 ms"),
        (LinkReport(0.1, 0.1, 0.25, 0, False), "● 100 ms  loss ↑10% ↓25%"),
        (LinkReport(0.1, 0, 0, 3.2, True), "no signal for 3 s"),
    ],
)
def test_the_link_line(link, text):
    assert "".join(span.text for span in live.link_line(link)) == text


def refusal(command, **changes):
    unset = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER", "XDG_RUNTIME_DIR")
    environment = {name: value for name, value in os.environ.items() if name not in unset} | changes
    run = subprocess.run(
        [*command, "--display", "window"], env=environment, capture_output=True, text=True, timeout=PATIENCE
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


def test_a_tell_is_shown(desk):
    async def story():
        await desk.until("Players (1)")
        desk.connections[0]._add_news(Told("mind the gap"))
        await desk.until("mind the")
        desk.press("x")

    with real_server() as server:
        desk.visit(window.play(desk.dial(server)), story)
