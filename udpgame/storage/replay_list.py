"""The finished replays that the lobby lists. One thread changes the list, and any may read `rows`."""

import os
from collections.abc import Sequence
from pathlib import Path

from udpgame.protocol.messages import Row
from udpgame.storage.replay import read_header
from udpgame.storage.replay_folder import SUFFIX, ReplayFolder, is_brief, read_end
from udpgame.storage.replay_format import End, Flag

LISTED = 12
SHORTEST_MILLISECONDS = 3000


class ReplayList:
    def __init__(self, folder: ReplayFolder) -> None:
        self.rows: Sequence[Row] = ()
        """Newest first."""
        self._folder = folder
        self._listed: list[tuple[Path, End, Row]] = []

    def load(self) -> None:
        """Add those of earlier runs. Files' names begin with their times."""
        for file in sorted(self._folder.path.glob(f"*{SUFFIX}")):
            self.add(file)

    def add(self, file: Path) -> None:
        """If it may be listed. A brief one makes way first, so that visits cannot push out games."""
        end = read_end(file)
        if not (end and end.flags & Flag.PUBLIC and end.milliseconds >= SHORTEST_MILLISECONDS):
            return
        if (found := read_header(file)) and found[1] == self._folder.audience:
            game, _, room, _, started = found[0]
            seconds = round(end.milliseconds / 1000)
            row: Row = {"file": file.name, "game": game, "room": room, "started": started, "seconds": seconds}
            self._listed.append((file, end, row))
        if len(self._listed) > LISTED:
            self._listed.remove(
                next((each for each in self._listed[:-1] if is_brief(each[1])), self._listed[0])
            )
        self._publish()

    def drop_deleted(self) -> None:
        self._listed = [each for each in self._listed if os.path.exists(each[0])]
        self._publish()

    def _publish(self) -> None:
        self.rows = [row for _, _, row in reversed(self._listed)]
