"""Watching a replay that the lobby lists. No message carries one, so this needs the server's folder."""

import asyncio
from pathlib import Path

from udpgame.app.interface import Display
from udpgame.app.replay import ReplayPlayer
from udpgame.storage.replay import Replay, ReplayError
from udpgame.storage.replay_folder import read_end
from udpgame.storage.replay_format import Flag

MAX_VIEWERS = 8
FASTEST = 4
"""Together these bound what replays cost a process that also draws other people's games."""


class _PathlessReplay(Replay):
    def _name_for(self, path: str | Path) -> str:
        return Path(path).name  # A visitor is not told the server's folders.


class ReplayLibrary:
    """One for each process, shared by its visitors."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._viewers = 0

    def holds(self, name: str) -> bool:
        path = self._folder / name
        end = read_end(path) if name == path.name and name.isprintable() else None
        return bool(end and end.flags & Flag.PUBLIC)

    async def watch(self, display: Display, name: str) -> str:
        """Returns why it could not be watched, if so."""
        if self._viewers >= MAX_VIEWERS:
            return f"{MAX_VIEWERS} people are watching replays already; try again later"
        self._viewers += 1
        try:
            with await asyncio.to_thread(self._open, name) as replay:
                return (await ReplayPlayer(display, replay, FASTEST).run()).failure
        except ReplayError as error:
            return str(error)
        finally:
            self._viewers -= 1

    def _open(self, name: str) -> Replay:
        """It reads the head of every block, which in a long replay would delay the other visitors."""
        if not self.holds(name):
            raise ReplayError("that replay is no longer there")
        replay = _PathlessReplay(self._folder / name)
        _ = replay.rounds
        return replay
