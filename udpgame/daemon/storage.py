"""The daemon's scores and replays: opening them, closing them, and how they are doing."""

import errno
import os
import tempfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from hashlib import blake2s
from pathlib import Path
from typing import Any

from udpgame.daemon.config import Config, StartError, start_step
from udpgame.daemon.log import log
from udpgame.daemon.output_commit import OutputCommit
from udpgame.games.registry import game_names
from udpgame.protocol.messages import Row
from udpgame.server.settings import Settings
from udpgame.storage.folders import data_folder
from udpgame.storage.recorder import Recorder
from udpgame.storage.replay_folder import ReplayFolder
from udpgame.storage.scorekeeper import Counts, Scorekeeper
from udpgame.storage.scores import FILE_NAME
from udpgame.storage.trouble import Cause, ScoresError, Trouble


class Storage:
    """What it opens goes on `stack`. `time_left` gives the seconds that closing may take."""

    def __init__(self, config: Config, stack: ExitStack, time_left: Callable[[], float]) -> None:
        self._config, self._stack, self._time_left = config, stack, time_left
        self._unopened: Trouble | None = None
        self.scorekeeper: Scorekeeper | None = None
        self.output_commit: OutputCommit | None = None
        self.recorder: Recorder | None = None

    def open(self, port: int) -> None:
        config = self._config
        try:
            self.scorekeeper = self._open_scores(port)
        except StartError as error:
            if not config.attached:  # A player can still play alone without a home folder.
                raise
            log.warning("%s", error)
            problem, _, cure = str(error).rpartition("; ")
            self._unopened = Trouble(Cause.UNWRITABLE, problem, cure)
        self.output_commit = OutputCommit(self.scorekeeper) if self.scorekeeper else None
        self.recorder = self._open_recorder(port) if config.settings.record else None

    def listed_replays(self) -> Sequence[Row]:
        return self.recorder.finished.rows if self.recorder else ()

    def describe(self) -> dict[str, Any]:
        keeper, recorder = self.scorekeeper, self.recorder
        counts = keeper.counts if keeper else Counts()
        troubles = {
            "scores": keeper.trouble if keeper else self._unopened,
            "replays": recorder.trouble if recorder else None,
        }
        return {
            "trouble": {part: trouble._asdict() for part, trouble in troubles.items() if trouble},
            "pending_folder": str(keeper.pending_folder) if keeper else None,
            "results_pending": counts.pending,
            "results_unsaved": len(keeper.unsaved) if keeper else 0,
            "results_lost": counts.lost,
            "results_told_unsaved": self.output_commit.told_unsaved if self.output_commit else 0,
            "database_replacements": counts.replacements,
            "replays_deleted": recorder.folder.deleted if recorder else 0,
        }

    def _open_scores(self, port: int) -> Scorekeeper:
        config, path = self._config, _writable(storage_folder(self._config)) / FILE_NAME
        if path.exists() and not (path.is_file() and os.access(path, os.R_OK | os.W_OK)):
            raise StartError(f"cannot write {path}; change its permissions, or choose another --data-dir")
        try:
            keeper = Scorekeeper(
                path, game_names(), port, config.settings.keep_rooms_seconds, strict=not config.attached
            )
        except ScoresError as error:
            raise StartError(f"{error}, or choose another --data-dir") from None
        self._stack.callback(lambda: keeper.close(self._time_left()))
        return keeper

    def _open_recorder(self, port: int) -> Recorder:
        folder = _writable(replay_folder(self._config))
        recorder = Recorder(
            ReplayFolder(folder, self._config.replay_budget, _audience(self._config.settings, port))
        )
        self._stack.callback(lambda: recorder.close(self._time_left()))
        return recorder


def storage_folder(config: Config) -> Path:
    with start_step("place the scores and replays", "give --data-dir"):
        return config.data_folder or data_folder()


def replay_folder(config: Config) -> Path:
    return storage_folder(config) / "replays"


def _audience(settings: Settings, port: int) -> str:
    """Differs between servers that must not show each other's replays.

    One may have a secret and the other none, or one may let spectators see a maze that the other hides.
    """
    options = sorted((game, sorted(values.items())) for game, values in settings.options.items())
    return blake2s(ascii((port, bool(settings.secret), options)).encode(), digest_size=8).hexdigest()


def _writable(folder: Path) -> Path:
    with start_step(f"write in {folder}", "choose another --data-dir"):
        try:
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):  # A full disk need not stop play.
                raise
    return folder
