import asyncio

import pytest

from tests.displays.recording import record
from udpgame.displays import window
from udpgame.displays.window.playback import Playback
from udpgame.displays.window.screen import Press, Screen
from udpgame.games.registry import game_names
from udpgame.storage.replay import Replay, ReplayError


def test_pause_seek_and_speed(desk, tmp_path):
    async def watch():
        with Replay(record(tmp_path, "grid", 60)) as replay, Screen() as screen:
            playback, length = Playback(screen, replay), replay.last_tick - replay.first_tick

            def after(*keys, seconds=0.0):
                for key in keys:
                    playback.obey(Press(key))
                playback.playhead.advance(seconds)
                return playback.playhead.moment.tick - replay.first_tick

            assert after(seconds=1.01) == 5
            assert after("space", seconds=9) == 5
            assert after("right", "right", "left") == 30
            assert after(".", ".", ",") == 31
            assert after("space", "+", "+", seconds=1.01) == 51
            assert after("-", "-", "-", seconds=2.01) == 56
            assert after("5") == pytest.approx(length / 2, abs=0.5)
            assert after("home", "left") == 0
            assert after("end", "right", seconds=9) == length
            assert after("space", seconds=2.01) == 5

    asyncio.run(watch())


@pytest.mark.parametrize("name", game_names())
def test_every_games_replay_is_drawn_to_its_end(desk, tmp_path, name):
    async def story():
        desk.press("9", "up", "up")
        await desk.until("the end")
        assert "following" in desk.text
        desk.press("x")

    desk.visit(window.replay(record(tmp_path, name, 2)), story)


def test_damage_is_shown_when_it_is_reached_and_reported_at_the_end(desk, tmp_path):
    path = record(tmp_path, "grid", 10)
    content = bytearray(path.read_bytes())
    content[-30] ^= 0xFF
    path.write_bytes(content)

    async def story():
        assert "damaged" not in desk.text
        desk.press("end")
        await desk.until("damaged")
        desk.press("x")

    with pytest.raises(ReplayError, match="damaged"):
        desk.visit(window.replay(path), story)
