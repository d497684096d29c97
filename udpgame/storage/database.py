"""One server's use of the score file, which others share, and which the operator may replace at any time.

The file is open only while a batch is stored. SQLite keeps recent commits in `-wal` and `-shm` files until
the last connection closes. If those stayed, a copy of the main file would lack scores, and a file that was
put in its place would be corrupted by the old one's commits.
"""

import fcntl
import logging
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from udpgame.protocol.messages import Row
from udpgame.storage import pending, scores
from udpgame.storage.batch import Batch
from udpgame.storage.pending import PendingFile, PendingReader
from udpgame.storage.scores import ScoreTable, check_file
from udpgame.storage.trouble import Cause, ScoresError, Trouble

BEST_KEPT = 100
PRUNE_EVERY = 1000
LOCK_POLL_SECONDS = 0.003

log = logging.getLogger(__name__)


class Database:
    """Its methods wait for the disk. `on_replaced` is called when the file has lost this run's batches."""

    def __init__(
        self, path: Path, games: Sequence[str], own: PendingFile, run: str, on_replaced: Callable[[], None]
    ) -> None:
        self.best: dict[str, Sequence[Row]] = dict.fromkeys(games, ())
        self.needs_check = True
        """Whether every page must be read before the next write."""
        self._path = path
        self._own, self._run = own, run
        self._on_replaced = on_replaced
        self._last_batch = 0
        self._unpruned = PRUNE_EVERY - 1
        self._seen: object = None
        self._unreadable: set[Path] = set()

    @property
    def changed(self) -> bool:
        """Whether the folder looks different than it did before the last refresh."""
        return self._seen != self._signature()

    def store(self, batch: Batch | None, refresh: bool, on_commit: Callable[[], None]) -> None:
        """Take in the pending files, and then this batch. With `refresh`, read every game's best again.

        `on_commit` is called before the slow part, which is closing the file.
        """
        signature = self._signature()
        with ExitStack() as stack:
            stack.enter_context(_taking_turns(self._path.parent))
            if not self._path.exists():
                self._path.touch(0o644)
            opened = self._path.stat()
            stack.callback(self._clean_up, opened)
            self._check_if_needed()
            table = stack.enter_context(closing(ScoreTable(self._path)))
            if table.last_batch(self._run) < self._last_batch:
                self._last_batch, self.needs_check = 0, True
                self._on_replaced()
                self._check_if_needed()
            files = [self._take_in(table, path) for path in self._files_to_take_in()]
            self._unpruned += table.store([batch] if batch else [])
            if not self._is_at_path(opened):
                raise ScoresError(
                    Trouble(Cause.FAILED, f"{self._path} was replaced during a write", "wait a second")
                )
            self._last_batch = table.last_batch(self._run)
            for file in files:
                self._discard(file)
            scored = {entry.game for entry in batch.results} if batch else set()
            self._read_best(table, set(self.best) if refresh else scored & set(self.best))
            on_commit()
            if self._unpruned >= PRUNE_EVERY:
                self._unpruned = 0
                table.prune(self.best)
        if refresh:
            self._seen = signature

    def _check_if_needed(self) -> None:
        if self.needs_check:
            check_file(self._path)
            self.needs_check = False

    def _read_best(self, table: ScoreTable, games: set[str]) -> None:
        for game in games:
            self.best[game] = [{"name": name, "score": score} for name, score in table.best(game, BEST_KEPT)]

    def _files_to_take_in(self) -> Iterator[Path]:
        for path in pending.pending_files(self._own.path.parent):
            try:
                if path not in self._unreadable and (path == self._own.path or pending.is_abandoned(path)):
                    yield path
            except OSError as error:
                self._skip(path, error)

    def _take_in(self, table: ScoreTable, path: Path) -> PendingReader:
        if added := table.store(file := PendingReader(path)):
            log.info("stored %s results from %s", added, path)
        self._unpruned += added
        return file

    def _discard(self, file: PendingReader) -> None:
        try:
            if file.bad_lines:
                kept = file.path.rename(file.path.with_suffix(".rejected"))
                log.error("%s lines of %s are damaged, or are from a later release", file.bad_lines, kept)
            else:
                file.path.unlink(missing_ok=True)
        except OSError as error:
            if file.path == self._own.path:
                raise
            self._skip(file.path, error)
        if file.path == self._own.path:
            self._own.close()

    def _skip(self, path: Path, error: OSError) -> None:
        """Another user's file must not keep this server from storing its own results."""
        self._unreadable.add(path)
        log.error("cannot take in %s: %s; give it to the server's user, and restart", path, error.strerror)

    def _clean_up(self, opened: os.stat_result) -> None:
        if not self._is_at_path(opened):
            # SQLite has left these behind, and would apply them to the new file.
            for suffix in ("-wal", "-shm"):
                Path(f"{self._path}{suffix}").unlink(missing_ok=True)

    def _is_at_path(self, opened: os.stat_result) -> bool:
        with suppress(FileNotFoundError):
            return os.path.samestat(opened, self._path.stat())
        return False

    def _signature(self) -> object:
        files = self._path, Path(f"{self._path}-wal"), *pending.pending_files(self._own.path.parent)
        signature = []
        for file in files:
            with suppress(OSError):
                info = file.stat()
                signature.append((info.st_ino, info.st_size, info.st_ctime_ns))
        return signature


def strike_name(path: Path, name: str, game: str) -> list[tuple[str, float]]:
    """As `ScoreTable.strike`, from any thread. Each server notices the change, as it would another's."""
    with _taking_turns(path.parent), closing(ScoreTable(path)) as table:
        return table.strike(name, game)


@contextmanager
def _taking_turns(folder: Path) -> Iterator[None]:
    """Lock the folder, so that no server opens a new file while another still has the old one open."""
    folder.mkdir(parents=True, exist_ok=True)
    fd, deadline = os.open(folder, os.O_RDONLY), time.monotonic() + scores.BUSY_SECONDS
    try:
        while True:
            try:
                fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() > deadline:
                    raise
            time.sleep(LOCK_POLL_SECONDS)
        yield
    finally:
        os.close(fd)
