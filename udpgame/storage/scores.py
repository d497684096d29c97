"""The score table: one SQLite file, which several servers may share."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple

from udpgame.server.events import RoomRecord
from udpgame.storage import rooms

FILE_NAME = "scores.sqlite3"
VERSION = 1
APPLICATION_ID = int.from_bytes(b"UDPG")
NAMES_PER_GAME = 100_000
"""Anyone can invent names, so beyond this many the lowest are dropped."""
BUSY_SECONDS = 0.25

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
_ADD_NAME = """INSERT INTO standings (game, name, updated) VALUES (:game, :name, :time)
    ON CONFLICT (game, name) DO UPDATE SET updated = :time"""
_ADD_RESULT = """UPDATE standings SET best = max(coalesce(best, :score), :score), latest = :score,
    results = results + 1 WHERE game = :game AND name = :name"""
_ADD_CHALLENGE = "INSERT OR IGNORE INTO challenges VALUES (:game, :name, :challenge, :score)"
_ADD_CREDIT = "UPDATE standings SET credit = credit + :score WHERE game = :game AND name = :name"
_RANKED = "FROM standings WHERE game = ? ORDER BY score DESC, rowid"


class ScoresError(Exception):
    """The file is not a score table that this release can use. The message is one line."""


class Entry(NamedTuple):
    game: str
    name: str
    score: float
    challenge: str
    time: str
    """ISO 8601, in UTC."""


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
            self._db = db = sqlite3.connect(
                path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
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
                    raise ScoresError(f"{path} holds rooms of version {version}; upgrade udpgame to use it")
            undo.pop_all()

    def close(self) -> None:
        self._db.close()

    def rooms(self, port: int, keep_seconds: float) -> rooms.RoomTable:
        return rooms.RoomTable(self._db, port, keep_seconds)

    def add(self, entries: Iterable[Entry]) -> None:
        """Stores all of them or none."""
        with self._db as db:
            db.execute("BEGIN IMMEDIATE")
            for entry in entries:
                values = entry._asdict()
                db.execute(_ADD_NAME, values)
                if not entry.challenge:
                    db.execute(_ADD_RESULT, values)
                elif db.execute(_ADD_CHALLENGE, values).rowcount:
                    db.execute(_ADD_CREDIT, values)

    def prune(self, game: str, keep: int = NAMES_PER_GAME) -> None:
        surplus = f"SELECT rowid {_RANKED} LIMIT -1 OFFSET ?"
        self._db.execute(f"DELETE FROM standings WHERE rowid IN ({surplus})", (game, keep))

    def best(self, game: str, count: int) -> list[tuple[str, float]]:
        return self._db.execute(f"SELECT name, score {_RANKED} LIMIT ?", (game, count)).fetchall()

    def data_version(self) -> tuple[int, int]:
        """A value that differs after any change, whether this server made it or another."""
        return self._db.total_changes, self._db.execute("PRAGMA data_version").fetchone()[0]


def read_standings(path: Path, game: str = "") -> list[Standing]:
    """Of one game or of all, best first."""
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as db:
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


def read_rooms(path: Path, port: int) -> list[RoomRecord]:
    """It takes no write lock, so another program's transaction does not hide the rooms."""
    with closing(sqlite3.connect(path)) as db:
        return rooms.load(db, port) if _has_schema(db, path) else []


def _has_schema(db: sqlite3.Connection, path: Path) -> bool:
    """False for a new, empty file."""
    query = "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    try:
        application, version, tables = db.execute(query).fetchone()
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
            raise ScoresError(f"{path} is damaged, or is not a score table; move it away") from None
        raise
    if tables and application != APPLICATION_ID:
        raise ScoresError(f"{path} is another program's database; move it away")
    if tables and version != VERSION:
        raise ScoresError(f"{path} is a score table of version {version}; upgrade udpgame to use it")
    return bool(tables)
