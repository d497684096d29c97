"""Stores scores and rooms without delaying a tick: methods return at once, and a thread does the work.

A change is *saved* when it would survive kill -9: it is in the database or, failing that, in a pending file.
"""

import logging
import secrets
import sqlite3
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from udpgame.protocol.messages import Row
from udpgame.protocol.text import printable
from udpgame.server.events import RoomRecord
from udpgame.storage import pending, rooms
from udpgame.storage.batch import Batch, Entry
from udpgame.storage.database import Database
from udpgame.storage.scores import read_room_rows
from udpgame.storage.trouble import Cause, ScoresError, Trouble, describe, diagnose

BACKLOG = 10_000
"""Results kept in memory while nothing can be written."""
RETRY_SECONDS = 1.0
REFRESH_SECONDS = 2.0
"""How soon the scores of another server in the same folder are seen."""
PAUSE_SECONDS = 0.02
"""Between batches, which cost about 2 ms of CPU each. Other servers get their turn then."""
STUCK_SECONDS = 2.0

log = logging.getLogger(__name__)


@dataclass
class Counts:
    pending: int = 0
    """Results that are in pending files."""
    lost: int = 0
    """Results that are only in the log."""
    replacements: int = 0
    """Times that the file turned out to have been deleted, replaced or restored."""


class Scorekeeper:
    def __init__(
        self,
        path: Path,
        games: Sequence[str],
        port: int = 0,
        keep_rooms_seconds: float = 0,
        strict: bool = True,
    ) -> None:
        """If `strict`, a damaged or foreign file raises ScoresError. Other failures become `trouble`."""
        self.counts = Counts()
        self.submitted = self.saved = 0
        """Changes are numbered as they are submitted. All up to the number `saved` have been saved."""
        self.pending_folder = path.parent / pending.FOLDER_NAME
        self.path, self._port, self._keep_rooms_seconds = path, port, keep_rooms_seconds
        self._run_name = f"{datetime.now(UTC):%Y%m%d-%H%M%S.%f}-{secrets.token_hex(4)}"
        self._pending = pending.PendingFile(self.pending_folder, self._run_name)
        self._database = Database(path, games, self._pending, self._run_name, self._on_replaced)

        self._lock = threading.Lock()
        """For `submitted` and the next three, which both threads change."""
        self._results: list[Entry] = []
        self._changed_rooms: set[str] = set()
        self._rooms: dict[str, RoomRecord] = {}
        """The newest record of every room, so that a new file can be given them all."""

        # The first batch is empty. It marks the file, so that a replacement is noticed from the start.
        self._batch: Batch | None = Batch(self._run_name, 1)
        """The one that is being saved. It holds the changes up to the number `_batch_end`."""
        self._batch_end, self._batch_number = 0, 1
        self._trouble: Trouble | None = None
        self._logged: Trouble | None = None
        self._pending_trouble: Trouble | None = None
        self._refresh_at = self._retry_at = 0.0
        self._working_since: float | None = None
        self._closing = False
        self._wakeup = threading.Event()

        self._try_database()
        if strict and self._trouble and self._trouble.cause in (Cause.DAMAGED, Cause.INCOMPATIBLE):
            raise ScoresError(self._trouble)
        self.rooms = self._load_rooms()
        """Those that were stored when the server started."""
        self._rooms = {record.name.casefold(): record for record in self.rooms}
        self._thread = threading.Thread(target=self._run, name="scores", daemon=True)
        self._thread.start()

    @property
    def trouble(self) -> Trouble | None:
        since = self._working_since
        if since is not None and time.monotonic() - since > STUCK_SECONDS:
            return describe(Cause.SLOW, self.path)
        return self._trouble

    @property
    def unsaved(self) -> list[Entry]:
        with self._lock:
            return [*(batch.results if (batch := self._batch) else ()), *self._results]

    def add(self, game: str, name: str, score: float, challenge: str = "") -> None:
        if not (isinstance(score, int | float) and abs(score) < 2**63):  # This rejects NaN too.
            log.error("%s gave %s a score that cannot be stored", game, name)
        elif len(self._results) + (len(batch.results) if (batch := self._batch) else 0) >= BACKLOG:
            self.counts.lost += 1
            log.error("too many scores are waiting, so this one is lost: %s, %s, %s", game, name, score)
        else:
            now = datetime.now(UTC).isoformat(timespec="seconds")
            with self._lock:
                self._results.append(Entry(game, name, score, printable(str(challenge)), now))
                self.submitted += 1
            self._wakeup.set()

    def store_room(self, name: str, record: RoomRecord | None) -> None:
        """None forgets the room."""
        key = name.casefold()
        with self._lock:
            self._changed_rooms.add(key)
            self.submitted += 1
            if record:
                self._rooms[key] = record
            else:
                self._rooms.pop(key, None)
                if len(self._changed_rooms) > len(self._rooms) + BACKLOG:  # It will expire instead.
                    self._changed_rooms.remove(key)
        self._wakeup.set()

    def best(self, game: str) -> Sequence[Row]:
        return self._database.best.get(game.strip().lower(), ())

    def close(self, timeout: float) -> None:
        self._closing = True
        self._wakeup.set()
        self._thread.join(timeout)
        if self.counts.pending:
            log.warning("%s results wait in %s for the next start", self.counts.pending, self.pending_folder)
        if unsaved := self.unsaved:  # In one record, because the log limits how many it accepts.
            lines = "\n".join(", ".join(map(str, entry)) for entry in unsaved)
            log.error("these %s results were never stored:\n%s", len(unsaved), lines)
        if self._changed_rooms or (self._batch and self._batch.rooms):
            log.error("the last changes to the named rooms were never stored")

    def _load_rooms(self) -> list[RoomRecord]:
        try:
            rows = read_room_rows(self.path, self._port) if self.path.exists() else []
        except (sqlite3.Error, ScoresError, OSError) as error:
            log.error("cannot read the stored rooms: %s", diagnose(error, self.path))
            rows = []
        for batch in pending.pending_batches(self.pending_folder) if self._trouble else ():
            rows += [row for row in batch.rooms if row.port == self._port]
            self.counts.pending += len(batch.results)
        return rooms.to_records(rows)

    def _run(self) -> None:
        closing = False
        while not closing:
            self._wakeup.wait(RETRY_SECONDS if self._trouble else REFRESH_SECONDS)
            self._wakeup.clear()
            closing = self._closing
            self._working_since = time.monotonic()
            self._save(closing)
            self._working_since = None
            if not self._closing:
                time.sleep(PAUSE_SECONDS)
        self._pending.close()

    def _save(self, closing: bool) -> None:
        """Players are waiting, so while the database is in trouble a batch goes to the pending file first."""
        self._take_batch()
        if self._trouble:
            self._try_pending_file()
        if not self._trouble or closing or time.monotonic() >= self._retry_at:
            self._try_database()
            self._try_pending_file()
        if not self._batch and (self._results or self._changed_rooms):
            if closing:
                self._save(closing)
            self._wakeup.set()

    def _take_batch(self) -> None:
        with self._lock:
            if self._batch or not (self._results or self._changed_rooms):
                return
            self._batch_number += 1
            batch = self._batch = Batch(self._run_name, self._batch_number, self._results)
            changes = [(key, self._rooms.get(key)) for key in self._changed_rooms]
            self._results, self._changed_rooms, self._batch_end = [], set(), self.submitted
        rows = [rooms.to_row(self._port, key, record, self._keep_rooms_seconds) for key, record in changes]
        self._batch = batch._replace(rooms=rows)

    def _on_saved(self) -> None:
        self._batch, self.saved = None, self._batch_end

    def _try_database(self) -> None:
        refresh = bool(self._trouble)
        if time.monotonic() >= self._refresh_at:
            self._refresh_at = time.monotonic() + REFRESH_SECONDS
            refresh |= self._database.changed
        if not (refresh or self._batch):
            return
        try:
            self._database.store(self._batch, refresh, self._on_saved)
        except Exception as error:  # Whatever it is, this thread must go on saving.
            self._on_failure(diagnose(error, self.path))
        else:
            if self._logged:
                log.info("scores are being stored again")
            self._trouble = self._logged = self._pending_trouble = None
            self.counts.pending = 0

    def _on_failure(self, trouble: Trouble) -> None:
        # A lock is logged only if it lasts until the retry, because other servers hold one briefly.
        if trouble != self._logged and (self._trouble or trouble.cause is not Cause.LOCKED):
            log.error("cannot store scores: %s", trouble)
            self._logged = trouble
        self._database.needs_check |= trouble.cause in (Cause.DAMAGED, Cause.INCOMPATIBLE)
        self._trouble, self._retry_at = trouble, time.monotonic() + RETRY_SECONDS

    def _try_pending_file(self) -> None:
        if not (batch := self._batch):
            return
        try:
            if batch.results or batch.rooms:
                self._pending.append(batch)
        except OSError as error:
            if (trouble := diagnose(error, self._pending.path)) != self._pending_trouble:
                log.error("results wait in memory: %s", trouble)
            self._pending_trouble = trouble
        else:
            self.counts.pending += len(batch.results)
            self._on_saved()

    def _on_replaced(self) -> None:
        log.warning("%s was deleted, replaced or restored; new scores go to the present file", self.path)
        self.counts.replacements += 1
        with self._lock:
            self._changed_rooms.update(self._rooms)
