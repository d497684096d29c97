import json
import tomllib

import pytest

from tests.checkout import ROOT
from tests.displays.web.visitor import Screen
from udpgame import Replay
from udpgame.displays.web.assets import PAGE_FOLDER
from udpgame.displays.web.frames import FrameEncoder, dumps
from udpgame.displays.web.send_window import MAX_FRAMES, SPARE_FRAMES, SendWindow
from udpgame.displays.web.timeline import Timeline

SAMPLES = sorted((ROOT / "tests" / "storage" / "samples").glob("*-0.1.0.replay"))


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)
def test_the_changes_add_up_to_the_whole_scene_whichever_scenes_are_skipped(path):
    with Replay(path) as replay:
        contents = [content for _, content in Timeline(replay, 0, 6, keep_waiting=True)]
    encoder, screen = FrameEncoder(), Screen()
    for content in (each for index, each in enumerate(contents) if index % 7 in (0, 1, 4)):
        screen.apply(json.loads(dumps(encoder.encode(content))))
        (whole := Screen()).apply(json.loads(dumps(FrameEncoder().encode(content))))
        assert screen.parts == whole.parts
        assert list(screen.entities.values()) == list(whole.entities.values())
        assert len(screen.entities) == len(content.scene.entities)
        assert encoder.encode(content) == {}
    assert screen.entities


@pytest.mark.parametrize(("round_trip", "frames"), [(0.001, 1 + SPARE_FRAMES), (0.19, 8), (5, MAX_FRAMES)])
def test_the_window_fills_the_shortest_round_trip_and_does_not_grow_with_a_queue(round_trip, frames):
    window = SendWindow()
    for delay in (round_trip, round_trip + 3):
        window.sent(0)
        window.acknowledged(delay)
    for _ in range(frames):
        assert window.is_open
        window.sent(10)
    assert not window.is_open


def test_every_file_of_the_page_goes_into_the_wheel():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    patterns = project["tool"]["setuptools"]["package-data"]["*"]
    packed = {file for pattern in patterns for file in PAGE_FOLDER.parent.glob(pattern) if file.is_file()}
    assert set(PAGE_FOLDER.rglob("*")) <= packed
