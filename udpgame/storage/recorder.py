"""Recording replays. The tick's thread only gathers bytes; another compresses and writes them."""

import logging
import math
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from queue import Empty, SimpleQueue

from udpgame.games import Snapshot
from udpgame.protocol.wire import encode_json
from udpgame.storage.replay_folder import ReplayFolder
from udpgame.storage.replay_format import ROUND, SNAPSHOT, End, Flag, Header, Kind, block, record
from udpgame.storage.replay_list import ReplayList
from udpgame.storage.trouble import Cause, Trouble, describe, diagnose

BLOCK_SECONDS = 2.0
"""The play that one block holds. It is the most that kill -9 can lose, and the gap between seek points."""
BLOCK_BYTES = 256 << 10
RESULT_SECONDS = 2.0
"""A round is marked as lasting this much longer than its play, so that it includes its result."""
BACKLOG_BYTES = 16 << 20
"""With this much waiting for the disk, more is dropped, and the replay has a gap."""
RECHECK_SECONDS = 10.0
"""How soon a deleted replay leaves the list."""

log = logging.getLogger(__name__)


@dataclass
class _Recording:
    header: Header
    records: bytearray = field(default_factory=bytearray)
    first_tick: int = 0
    last_tick: int = 0
    names: Mapping[int, str] | None = None
    static: bytes | None = None
    game_round: int = 0
    """As the game numbers it. 0 between rounds."""
    rounds: int = 0
    marked_until: float = 0
    """The last tick that belongs to the newest round. Infinite while that is in play."""
    public: bool = True
    begun: bool = False
    """Whether a block has gone to the writing thread."""
    file: Path | None = None
    """Only the writing thread uses this and the rest."""
    ticks_in_file: range = range(0)
    files: int = 0


_Job = tuple[_Recording, int, int, bytes]
"""A block's first tick, last tick and records. With no records, it is the end of the recording."""


class Recorder:
    def __init__(self, folder: ReplayFolder) -> None:
        self.folder = folder
        self.finished = ReplayList(folder)
        self._failure: Trouble | None = None
        self._recheck_at = 0.0
        self._recordings: dict[str, _Recording] = {}
        self._queue: SimpleQueue[_Job | None] = SimpleQueue()
        self._bytes_queued = self._bytes_taken = 0  # Each is changed by one thread, so neither needs a lock.
        self._thread = threading.Thread(target=self._write_all, name="replays", daemon=True)
        self._thread.start()

    @property
    def trouble(self) -> Trouble | None:
        return describe(Cause.SLOW, self.folder.path) if self._backed_up else self._failure

    @property
    def _backed_up(self) -> bool:
        return self._bytes_queued - self._bytes_taken > BACKLOG_BYTES

    def start(self, room: str, game: str, codec: int, period: float) -> None:
        self._recordings[room] = _Recording(Header(game, codec, room, period, started=""))

    def add(self, room: str, snapshot: Snapshot, names: Mapping[int, str], game_round: int = 0) -> None:
        recording = self._recordings[room]
        if game_round != recording.game_round:
            self._change_round(recording, game_round, snapshot.tick)
        if not recording.records:
            if snapshot.tick <= recording.marked_until:
                recording.records += record(Kind.ROUND, ROUND.pack(recording.rounds))
            recording.first_tick, recording.names, recording.static = snapshot.tick, None, None
        if names is not recording.names:
            recording.records += record(Kind.NAMES, encode_json(dict(names)))
        if snapshot.static != recording.static:
            recording.records += record(Kind.STATIC, snapshot.static)
        body = SNAPSHOT.pack(snapshot.tick, len(snapshot.shared)) + snapshot.shared + snapshot.private
        recording.records += record(Kind.SNAPSHOT, body)
        recording.last_tick, recording.names, recording.static = snapshot.tick, names, snapshot.static

        seconds = (snapshot.tick - recording.first_tick + 1) * recording.header.period
        if (
            seconds >= BLOCK_SECONDS
            or len(recording.records) >= BLOCK_BYTES
            or snapshot.tick == recording.marked_until
        ):
            self._flush_block(recording)

    def make_private(self, room: str) -> None:
        """Keep this recording out of the list."""
        self._recordings[room].public = False

    def stop(self, room: str) -> None:
        recording = self._recordings.pop(room)
        if recording.records:
            self._flush_block(recording)
        if recording.begun:
            self._queue.put((recording, 0, 0, b""))

    def close(self, timeout: float) -> None:
        for room in list(self._recordings):
            self.stop(room)
        self._queue.put(None)
        self._thread.join(timeout)

    def _change_round(self, recording: _Recording, game_round: int, tick: int) -> None:
        recording.game_round = game_round
        if not game_round:
            recording.marked_until = tick + int(RESULT_SECONDS / recording.header.period)
            return
        if recording.records:
            self._flush_block(recording)
        recording.rounds += 1
        recording.marked_until = math.inf

    def _flush_block(self, recording: _Recording) -> None:
        if self._backed_up:
            log.warning("the disk is too slow, so the replay of %s has a gap", recording.header.room)
        else:
            recording.begun = True
            self._bytes_queued += len(recording.records)
            self._queue.put((recording, recording.first_tick, recording.last_tick, bytes(recording.records)))
        recording.records.clear()

    def _write_all(self) -> None:
        self.finished.load()
        while job := self._next_job():
            self._bytes_taken += len(job[-1])
            try:
                self._write(*job)
            except OSError as error:
                if (failure := diagnose(error, self.folder.path)) != self._failure:
                    log.error("cannot write replays: %s", failure)
                self._failure = failure

    def _next_job(self) -> _Job | None:
        while True:
            if time.monotonic() >= self._recheck_at:
                self._recheck_at = time.monotonic() + RECHECK_SECONDS
                self.finished.drop_deleted()
            with suppress(Empty):
                return self._queue.get(timeout=RECHECK_SECONDS)

    def _write(self, recording: _Recording, first_tick: int, last_tick: int, records: bytes) -> None:
        # If the write fails the file may end in half a block, and nothing may follow that.
        file, recording.file = recording.file, None
        if records:
            recording.file = self.folder.append(file, recording.header, block(first_tick, last_tick, records))
            self._failure = None
            if recording.file == file:
                first_tick = recording.ticks_in_file.start
            else:
                recording.files += 1
                log.info("recording %s in %s", recording.header.room, recording.file)
            recording.ticks_in_file = range(first_tick, last_tick + 1)
        elif file:
            milliseconds = math.ceil(len(recording.ticks_in_file) * recording.header.period * 1000)
            flags = (Flag.PART if recording.files > 1 else 0) | (Flag.PUBLIC if recording.public else 0)
            self.folder.finish(file, End(milliseconds, flags))
            self.finished.add(file)
