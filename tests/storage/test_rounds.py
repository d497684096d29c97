import asyncio
from pathlib import Path

import pytest

from tests.app.fake_display import FakeDisplay
from tests.real_server import MAX_WAIT
from tests.virtual import join, network, of_type
from udpgame import Replay
from udpgame.app.replay import ReplayPlayer
from udpgame.server.events import Ticked
from udpgame.storage.recorder import Recorder
from udpgame.storage.replay_folder import ReplayFolder

SAMPLES = Path(__file__).parent / "samples"
PLAYED = {7: range(13, 40), 8: range(40, 45), 9: range(48, 60), 1: range(100, 140)}
"""The ticks of each of the game's round numbers."""
MARKED = ((1, 13, 39), (2, 40, 47), (3, 48, 70), (4, 100, 150))


@pytest.fixture
def marked(tmp_path):
    """A real game of grid, in which a game has reported these rounds."""
    net = network(game="grid", period=0.2, record=True)
    join(net)
    net.run(35)
    recorder = Recorder(ReplayFolder(tmp_path, 10**9))
    recorder.start("main", "grid", 1, 0.2)
    for each in of_type(net.server_events, Ticked):
        number = next((number for number, ticks in PLAYED.items() if each.snapshot.tick in ticks), 0)
        recorder.add("main", each.snapshot, each.names, number)
    recorder.close(MAX_WAIT)
    return next(tmp_path.glob("*.replay"))


def test_a_round_is_marked_with_its_result_until_the_next_begins(marked):
    with Replay(marked) as replay:
        assert replay.rounds == MARKED
        assert [moment.tick for moment in replay.moments()] == list(range(1, replay.last_tick + 1))


def test_a_file_that_is_cut_off_has_the_rounds_that_it_reaches(marked):
    whole = marked.read_bytes()
    marked.write_bytes(whole[: len(whole) // 2])
    with Replay(marked) as replay:
        assert replay.rounds[:2] == MARKED[:2]
        assert replay.rounds[-1].last_tick <= replay.last_tick < 100


def test_released_replays_have_no_rounds():
    for path in SAMPLES.glob("*-0.1.0.replay"):
        with Replay(path) as replay:
            assert replay.rounds == ()


def test_keys_jump_between_rounds(marked):
    async def watch(replay):
        player = ReplayPlayer(FakeDisplay(), replay)

        def after(*keys):
            for key in keys:
                player.press(key)
            return player.newest().tick

        assert [after("n") for _ in range(5)] == [13, 40, 48, 100, 100]
        assert "round 4 of 4" in player.hud().title[-1].text
        assert after("right", "p") == 100
        assert [after("p") for _ in range(3)] == [48, 13, 13]

    with Replay(marked) as replay:
        asyncio.run(watch(replay))
