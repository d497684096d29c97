"""Stores scores and rooms without delaying a tick: methods return at once, and a thread does the work."""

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
from udpgame.server.events import RoomRecord
from udpgame.storage.scores import Entry, ScoresError, ScoreTable, read_rooms

BEST_KEPT = 100
BACKLOG = 10_000
"""Results kept in memory while the database is locked or the disk is full."""
RETRY_SECONDS = 0.25
REFRESH_SECONDS = 2.0
"""How soon the scores of another server in the same folder are seen."""
PRUNE_EVERY = 1000

log = logging.getLogger(__name__)


class Scorekeeper:
    def __init__(
        self, path: Path, games: Sequence[str], port: int = 0, keep_rooms_seconds: float = 0
    ) -> None:
        """Raises ScoresError if the file is not a score table. Temporary failures are only logged."""
        self._path = path
        self._best: dict[str, Sequence[Row]] = dict.fromkeys(games, ())
        self._waiting: deque[Entry] = deque()
        self._room_options = port, keep_rooms_seconds
        self._room_changes: dict[str, RoomRecord | None] = {}
        """Only the newest change of each room waits."""
        self._room_lock = threading.Lock()
        self._table: ScoreTable | None = None
        self._data_version: object = None
        self._unpruned = PRUNE_EVERY - 1
        self._closing = False
        self._wakeup = threading.Event()
        self.rooms = self._load_rooms()
        """Those that were stored when the server started."""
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

    def store_room(self, name: str, record: RoomRecord | None) -> None:
        """None forgets the room."""
        with self._room_lock:
            if record or len(self._room_changes) < BACKLOG:
                self._room_changes[name.casefold()] = record
            else:  # It will expire instead.
                self._room_changes.pop(name.casefold(), None)
        self._wakeup.set()

    def best(self, game: str) -> Sequence[Row]:
        return self._best.get(game.strip().lower(), ())

    def close(self, timeout: float) -> None:
        self._closing = True
        self._wakeup.set()
        self._thread.join(timeout)
        for entry in self._waiting.copy():
            log.error("this score was never stored: %s, %s, %s", entry.game, entry.name, entry.score)
        if self._room_changes:
            log.error("the last changes to %s rooms were never stored", len(self._room_changes))

    def _load_rooms(self) -> list[RoomRecord]:
        try:
            return read_rooms(self._path, self._room_options[0]) if self._path.exists() else []
        except sqlite3.Error as error:
            log.error("cannot read the stored rooms in %s: %s", self._path, error)
            return []

    def _run(self) -> None:
        failing = False
        while self._waiting or self._room_changes or not self._closing:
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
            if self._waiting or self._room_changes:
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
        rooms = table.rooms(*self._room_options)
        if changes := self._room_changes.copy():
            rooms.write(changes)
            with self._room_lock:
                for key, record in changes.items():
                    if self._room_changes.get(key) is record:
                        self._room_changes.pop(key, None)
        if self._unpruned >= PRUNE_EVERY:
            self._unpruned = 0
            rooms.prune()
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
