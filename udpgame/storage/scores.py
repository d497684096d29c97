"""The score table: one SQLite file, which several servers may share."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple

from udpgame.storage import rooms
from udpgame.storage.batch import Batch, Entry, RoomRow
from udpgame.storage.trouble import Cause, ScoresError, Trouble, describe, diagnose

FILE_NAME = "scores.sqlite3"
VERSION = 1
APPLICATION_ID = int.from_bytes(b"UDPG")
NAMES_PER_GAME = 100_000
"""Anyone can invent names, so beyond this many the lowest are dropped."""
RUNS_KEPT = 10_000
BUSY_SECONDS = 0.2

_SCHEMA = (
    """CREATE TABLE standings (
        game TEXT NOT NULL, name TEXT NOT NULL,
        best NUMERIC, latest NUMERIC, results INTEGER NOT NULL DEFAULT 0, credit NUMERIC NOT NULL DEFAULT 0,
        score NUMERIC AS (round(coalesce(best, 0) + credit, 6)), updated TEXT NOT NULL,
        PRIMARY KEY (game, name))""",
    "CREATE INDEX ranking ON standings (game, score DESC)",
    """CREATE TABLE challenges (
        game TEXT NOT NULL, name TEXT NOT NULL, challenge TEXT NOT NULL, points NUMERIC NOT NULL,
        PRIMARY KEY (game, name, challenge),
        FOREIGN KEY (game, name) REFERENCES standings ON DELETE CASCADE)""",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {VERSION}",
)
_RUNS = "CREATE TABLE IF NOT EXISTS runs (run TEXT PRIMARY KEY, batch INTEGER NOT NULL)"
_ADD_NAME = """INSERT INTO standings (game, name, updated) VALUES (:game, :name, :time)
    ON CONFLICT (game, name) DO UPDATE SET updated = :time"""
_ADD_RESULT = """UPDATE standings SET best = max(coalesce(best, :score), :score), latest = :score,
    results = results + 1 WHERE game = :game AND name = :name"""
_ADD_CHALLENGE = "INSERT OR IGNORE INTO challenges VALUES (:game, :name, :challenge, :score)"
_ADD_CREDIT = "UPDATE standings SET credit = credit + :score WHERE game = :game AND name = :name"
_RANKED = "FROM standings WHERE game = ? ORDER BY score DESC, rowid"


class Standing(NamedTuple):
    game: str
    name: str
    score: float
    """The best result, plus the points of every challenge."""
    latest: float | None
    results: int
    challenges: dict[str, float]
    updated: str


class ScoreTable:
    """For writing. Any method may wait for the disk, and raise sqlite3.Error."""

    def __init__(self, path: Path) -> None:
        with ExitStack() as undo:
            self._db = db = sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None)
            undo.callback(db.close)
            _has_schema(db, path)  # Before anything is changed, in case the file is somebody else's.
            # A commit then survives kill -9 without waiting for the disk, and readers never block it.
            db.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON"
            )
            with db:
                db.execute("BEGIN IMMEDIATE")
                for statement in () if _has_schema(db, path) else _SCHEMA:
                    db.execute(statement)
                if (version := rooms.migrate(db)) != rooms.VERSION:
                    raise _incompatible(
                        f"{path} holds rooms of version {version}", "upgrade udpgame to use it"
                    )
                db.execute(_RUNS)
            undo.pop_all()

    def close(self) -> None:
        self._db.close()

    def last_batch(self, run: str) -> int:
        """0 if the file holds nothing from that run."""
        return int(self._db.execute("SELECT total(batch) FROM runs WHERE run = ?", (run,)).fetchone()[0])

    def store(self, batches: Iterable[Batch]) -> int:
        """Store all of them or none, except those that the file has. Returns how many results were new."""
        added = 0
        with self._db as db:
            db.execute("BEGIN IMMEDIATE")
            for batch in batches:
                if batch.number > self.last_batch(batch.run):
                    for entry in batch.results:
                        self._add(entry)
                    rooms.write(db, batch.rooms)
                    db.execute("INSERT OR REPLACE INTO runs VALUES (?, ?)", (batch.run, batch.number))
                    added += len(batch.results)
        return added

    def _add(self, entry: Entry) -> None:
        db, values = self._db, entry._asdict()
        db.execute(_ADD_NAME, values)
        if not entry.challenge:
            db.execute(_ADD_RESULT, values)
        elif db.execute(_ADD_CHALLENGE, values).rowcount:
            db.execute(_ADD_CREDIT, values)

    def prune(self, games: Iterable[str], keep: int = NAMES_PER_GAME) -> None:
        """Delete those games' lowest names, expired rooms, and the runs that wrote longest ago."""
        lowest = f"SELECT rowid {_RANKED} LIMIT -1 OFFSET ?"
        for game in games:
            self._db.execute(f"DELETE FROM standings WHERE rowid IN ({lowest})", (game, keep))
        rooms.prune(self._db)
        oldest = "SELECT rowid FROM runs ORDER BY rowid DESC LIMIT -1 OFFSET ?"
        self._db.execute(f"DELETE FROM runs WHERE rowid IN ({oldest})", (RUNS_KEPT,))

    def strike(self, name: str, game: str) -> list[tuple[str, float]]:
        """Delete that name from one game or from all. Returns each game and score that it had."""
        where = "FROM standings WHERE name = ? AND ? IN ('', game)"
        with self._db as db:
            db.execute("BEGIN IMMEDIATE")
            struck = db.execute(f"SELECT game, score {where} ORDER BY game", (name, game)).fetchall()
            db.execute(f"DELETE {where}", (name, game))
        return struck

    def best(self, game: str, count: int) -> list[tuple[str, float]]:
        return self._db.execute(f"SELECT name, score {_RANKED} LIMIT ?", (game, count)).fetchall()


def check_file(path: Path) -> None:
    """Read every page. Raises ScoresError if any is damaged: a later write might not notice."""
    with closing(sqlite3.connect(path, timeout=BUSY_SECONDS)) as db:
        if _has_schema(db, path) and db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise ScoresError(describe(Cause.DAMAGED, path))


def read_standings(path: Path, game: str = "") -> list[Standing]:
    """Of one game or of all, best first."""
    with closing(_connect_to_read(path)) as db:
        db.execute("BEGIN")
        if not _has_schema(db, path):
            return []
        challenges: defaultdict[tuple[str, str], dict[str, float]] = defaultdict(dict)
        for row_game, name, challenge, points in db.execute("SELECT * FROM challenges ORDER BY challenge"):
            challenges[row_game, name][challenge] = points
        query = """SELECT game, name, score, latest, results, updated FROM standings WHERE ? IN ('', game)
            ORDER BY game, score DESC, rowid"""
        return [
            Standing(row_game, name, score, latest, results, challenges[row_game, name], updated)
            for row_game, name, score, latest, results, updated in db.execute(query, (game,))
        ]


def read_room_rows(path: Path, port: int) -> list[RoomRow]:
    """It takes no write lock, so another program's transaction does not hide the rooms."""
    with closing(_connect_to_read(path)) as db:
        return rooms.read(db, port) if _has_schema(db, path) else []


def _connect_to_read(path: Path) -> sqlite3.Connection:
    """Even to read, SQLite makes a `-shm` file, which a full disk or another user's folder does not allow."""
    uri, wal = f"{path.absolute().as_uri()}?mode=ro", Path(f"{path}-wal")
    db = sqlite3.connect(uri, uri=True)
    try:
        _has_schema(db, path)
    except (sqlite3.Error, ScoresError) as error:
        db.close()
        cannot_write = diagnose(error, path).cause in (Cause.FULL, Cause.UNWRITABLE)
        if not cannot_write or (wal.exists() and wal.stat().st_size):
            raise
        return sqlite3.connect(f"{uri}&immutable=1", uri=True)  # The main file holds everything.
    return db


def _has_schema(db: sqlite3.Connection, path: Path) -> bool:
    """False for a new, empty file."""
    query = "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    try:
        application, version, tables = db.execute(query).fetchone()
    except sqlite3.DatabaseError as error:
        if (trouble := diagnose(error, path)).cause is Cause.DAMAGED:
            raise ScoresError(trouble) from None
        raise
    if tables and application != APPLICATION_ID:
        raise _incompatible(f"{path} is another program's database", "move it away")
    if tables and version != VERSION:
        raise _incompatible(f"{path} is a score table of version {version}", "upgrade udpgame to use it")
    return bool(tables)


def _incompatible(problem: str, cure: str) -> ScoresError:
    return ScoresError(Trouble(Cause.INCOMPATIBLE, problem, cure))
