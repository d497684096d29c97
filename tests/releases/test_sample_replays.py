"""Replays that a released server recorded open whole, with the values that the release's own reader gives.

Beside each GAME-VERSION.replay is the output of read_replays.py under that release, compressed with gzip.
These tests need no git history.
"""

import gzip
import json

import pytest

from tests.checkout import ROOT
from tests.releases.read_replays import contents

SAMPLES = ROOT / "tests" / "storage" / "samples"


@pytest.mark.parametrize("game", ["grid", "crash", "henry", "maze", "shooter"])
def test_a_released_replay_opens_whole_with_the_same_values(game):
    samples = list(SAMPLES.glob(f"{game}-*.*.*.replay"))
    assert samples
    for sample in samples:
        found = json.loads(contents(sample))
        assert found == json.loads(gzip.decompress(sample.with_suffix(".json.gz").read_bytes()))
        assert (found["game"], found["complete"]) == (game, True)
        assert list(map(int, found["ticks"])) == list(range(found["first_tick"], found["last_tick"] + 1))
