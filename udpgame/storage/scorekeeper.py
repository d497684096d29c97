"""Stores scores without delaying a tick: `add` and `best` return at once, and a thread uses the database."""

import logging
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from udpgame.protocol.messages import Row
from udpgame.protocol.text import printable
from udpgame.storage.scores import Entry, ScoresError, ScoreTable

BEST_KEPT = 100
BACKLOG = 10_000
"""Results kept in memory while the database is locked or the disk is full."""
RETRY_SECONDS = 0.25
REFRESH_SECONDS = 2.0
"""How soon the scores of another server in the same folder are seen."""
PRUNE_EVERY = 1000

log = logging.getLogger(__name__)


class Scorekeeper:
    def __init__(self, path: Path, games: Sequence[str]) -> None:
        """Raises ScoresError if the file is not a score table. Temporary failures are only logged."""
        self._path = path
        self._best: dict[str, Sequence[Row]] = dict.fromkeys(games, ())
        self._waiting: deque[Entry] = deque()
        self._table: ScoreTable | None = None
        self._data_version: object = None
        self._unpruned = PRUNE_EVERY - 1
        self._closing = False
        self._wakeup = threading.Event()
        with suppress(sqlite3.Error):
            self._synchronise()
        self._thread = threading.Thread(target=self._run, name="scores", daemon=True)
        self._wakeup.set()
        self._thread.start()

    def add(self, game: str, name: str, score: float, challenge: str = "") -> None:
        if not (isinstance(score, int | float) and abs(score) < 2**63):  # This rejects NaN too.
            log.error("%s gave %s a score that cannot be stored", game, name)
        elif len(self._waiting) >= BACKLOG:
            log.error("too many scores are waiting, so this one is lost: %s, %s, %s", game, name, score)
        else:
            now = datetime.now(UTC).isoformat(timespec="seconds")
            self._waiting.append(Entry(game, name, score, printable(str(challenge)), now))
            self._wakeup.set()

    def best(self, game: str) -> Sequence[Row]:
        return self._best.get(game.strip().lower(), ())

    def close(self, timeout: float) -> None:
        self._closing = True
        self._wakeup.set()
        self._thread.join(timeout)
        for entry in self._waiting.copy():
            log.error("this score was never stored: %s, %s, %s", entry.game, entry.name, entry.score)

    def _run(self) -> None:
        failing = False
        while self._waiting or not self._closing:
            self._wakeup.wait(REFRESH_SECONDS)
            self._wakeup.clear()
            try:
                self._synchronise()
                if failing:
                    log.info("scores are being stored again")
                failing = False
            except (sqlite3.Error, ScoresError) as error:
                if not failing:
                    log.error("cannot store scores in %s: %s; they wait in memory", self._path, error)
                failing = True
                self._disconnect()
                time.sleep(RETRY_SECONDS)
            if self._waiting:
                self._wakeup.set()
        self._disconnect()

    def _synchronise(self) -> None:
        if self._table and not self._path.exists():  # The operator has deleted the file.
            self._disconnect()
        table = self._table = self._table or ScoreTable(self._path)
        if entries := self._waiting.copy():
            table.add(entries)
            for _ in entries:
                self._waiting.popleft()
            self._unpruned += len(entries)
        if self._unpruned >= PRUNE_EVERY:
            self._unpruned = 0
            for game in self._best:
                table.prune(game)
        if (data_version := table.data_version()) != self._data_version:
            self._data_version = data_version
            self._best = {
                game: [{"name": name, "score": score} for name, score in table.best(game, BEST_KEPT)]
                for game in self._best
            }

    def _disconnect(self) -> None:
        if self._table:
            self._table.close()
        self._table = self._data_version = None
