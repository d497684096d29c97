import asyncio

import pytest

from tests.app.fake_display import FakeDisplay
from tests.displays.recording import record
from udpgame.app.replay import ReplayPlayer
from udpgame.storage.replay import Replay


def test_pause_seek_and_speed(tmp_path):
    async def watch(replay):
        player, length = ReplayPlayer(FakeDisplay(), replay), replay.last_tick - replay.first_tick

        def after(*keys, seconds=0.0):
            for key in keys:
                player.press(key)
            player.advance(seconds)
            return player.newest().tick - replay.first_tick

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

    with Replay(record(tmp_path, "grid", 60)) as replay:
        asyncio.run(watch(replay))
