"""The replay of one round, in which its heats follow one another."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from udpgame.games.game import AnyGame
from udpgame.storage.recorder import RESULT_SECONDS, Recorder
from udpgame.storage.replay_folder import SUFFIX, ReplayFolder
from udpgame.tournament.heat import HeatResult

NO_BUDGET = 1 << 60
WRITE_SECONDS = 60


def encode_replay(game: AnyGame, period: float, room: str, heats: Sequence[HeatResult]) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        recorder = Recorder(ReplayFolder(Path(folder), NO_BUDGET))
        recorder.start(room, game.name, game.codec.version, period)
        tick = 0
        for number, heat in enumerate(heats, 1):
            for snapshot in heat.snapshots:
                tick += 1
                recorder.add(room, snapshot._replace(tick=tick), heat.names, number)
            tick += int(RESULT_SECONDS / period)  # The gap holds the last picture before the next heat.
        recorder.close(WRITE_SECONDS)
        if recorder.trouble:
            raise OSError(str(recorder.trouble))
        (file,) = Path(folder).glob(f"*{SUFFIX}")
        return file.read_bytes()
