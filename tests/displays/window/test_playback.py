import pytest

from tests.displays.recording import record
from udpgame.app.replay import ReplayPlayer
from udpgame.games.registry import game_names
from udpgame.storage.replay import Replay


def watch(driver, path, script):
    with Replay(path) as replay:
        return driver.run(lambda window: ReplayPlayer(window, replay).run(), script)


def test_a_click_on_the_progress_bar_seeks(driver, tmp_path):
    async def script():
        driver.press("space")
        await driver.until("paused")
        driver.click(driver.window.canvas.body.move(0, 6).midbottom)
        await driver.until("0:30/1:00")
        driver.press("x")

    watch(driver, record(tmp_path, "grid", 60.3), script)


@pytest.mark.parametrize("name", game_names())
def test_every_games_replay_is_drawn_to_its_end(driver, tmp_path, name):
    async def script():
        driver.press("tab", "9", "up", "up")
        await driver.until("The end.")
        assert "watching star" in driver.text
        driver.press("x")

    watch(driver, record(tmp_path, name, 2), script)


def test_damage_is_shown_when_it_is_reached_and_reported_at_the_end(driver, tmp_path):
    path = record(tmp_path, "grid", 10)
    content = bytearray(path.read_bytes())
    content[-30] ^= 0xFF
    path.write_bytes(content)

    async def script():
        assert "damaged" not in driver.text
        driver.press("end")
        await driver.until("damaged")
        driver.press("x")

    assert "damaged" in watch(driver, path, script).failure
