"""The size of an exported minute: `python -m tests.bench.export`.

Each game is played by one client and 3 of the server's bots, and then as many as a room may ask for.
"""

import math
import tempfile
from pathlib import Path
from statistics import median

from tests.displays.web.recordings import record
from udpgame import Replay
from udpgame.displays.web.export import replay_page
from udpgame.displays.web.timeline import Timeline
from udpgame.games.registry import game_names
from udpgame.protocol.handshake import MAX_BOTS

RECORDED_SECONDS = 70
"""The last minute is exported, because some games begin with a wait."""
SEEDS = (1, 2, 3)


def exported_bytes(game, bots, seed):
    with tempfile.TemporaryDirectory() as folder:
        file = record(Path(folder), game, RECORDED_SECONDS, bots, seed=seed)
        with Replay(file) as replay:
            timeline = Timeline(replay, RECORDED_SECONDS - 60, math.inf, keep_waiting=True)
            assert timeline.seconds >= 59
            return len(replay_page("", game, replay.header.period, timeline, timeline.rounds).encode())


if __name__ == "__main__":
    print(f"KB, median of {len(SEEDS)} games\ngame     3 bots  {MAX_BOTS} bots")
    for game in game_names():
        sizes = [median(exported_bytes(game, bots, seed) for seed in SEEDS) for bots in (3, MAX_BOTS)]
        print(f"{game:8} {sizes[0] / 1000:6.0f} {sizes[1] / 1000:8.0f}", flush=True)
