"""Named rooms, in the same SQLite file as the scores. A room belongs to the server on one UDP port.

These tables have a version of their own, and the file's `user_version` stays as it is. So a release that
stores no rooms can go on sharing the file.
"""

import json
import logging
import sqlite3
import time
from collections.abc import Mapping
from typing import Any

from udpgame.protocol.text import clean_name
from udpgame.protocol.wire import Rejected, decode_untrusted_json, field
from udpgame.server.events import RoomRecord
from udpgame.server.tally import Total

VERSION = 1
ABANDONED_SECONDS = 30 * 86_400
"""A room that was occupied when its server stopped waits this much longer for that server to return."""

_SCHEMA = (
    """CREATE TABLE rooms (
        port INTEGER NOT NULL, key TEXT NOT NULL, room TEXT NOT NULL,
        used REAL NOT NULL, expires REAL NOT NULL, PRIMARY KEY (port, key))""",
    "CREATE TABLE IF NOT EXISTS versions (part TEXT PRIMARY KEY, version INTEGER NOT NULL)",
    f"INSERT INTO versions VALUES ('rooms', {VERSION})",
)

log = logging.getLogger(__name__)


def migrate(db: sqlite3.Connection) -> int:
    """Add the tables to a file that lacks them. Returns their version. Call it in a transaction."""
    for statement in () if _version(db) else _SCHEMA:
        db.execute(statement)
    return _version(db)


def load(db: sqlite3.Connection, port: int) -> list[RoomRecord]:
    records, now, offset = [], time.time(), time.time() - time.monotonic()
    query = "SELECT key, CAST(room AS BLOB), used FROM rooms WHERE port = ? AND expires > ?"
    for key, room, used in db.execute(query, (port, now)) if _version(db) == VERSION else ():
        try:
            records.append(_decode(decode_untrusted_json(room), min(used, now) - offset))
        except (Rejected, ValueError, TypeError, AttributeError):
            log.error("the stored room %r is damaged, and is left out", key)
    return records


def _version(db: sqlite3.Connection) -> int:
    """0 if the file has no rooms yet."""
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'versions'").fetchone():
        return 0
    return int(db.execute("SELECT total(version) FROM versions WHERE part = 'rooms'").fetchone()[0])


class RoomTable:
    """A record's `used_at` is on the monotonic clock, which a reboot resets, so the file has Unix time."""

    def __init__(self, db: sqlite3.Connection, port: int, keep_seconds: float) -> None:
        self._db = db
        self._port = port
        self._keep_seconds = keep_seconds

    def write(self, changes: Mapping[str, RoomRecord | None]) -> None:
        """By each room's name in lower case; None deletes the room. Stores all of the changes or none."""
        offset = time.time() - time.monotonic()
        with self._db as db:
            db.execute("BEGIN IMMEDIATE")
            for key, record in changes.items():
                if record is None:
                    db.execute("DELETE FROM rooms WHERE port = ? AND key = ?", (self._port, key))
                    continue
                used = record.used_at + offset
                expires = used + self._keep_seconds + (ABANDONED_SECONDS if record.occupied else 0)
                row = self._port, key, _encode(record), used, expires
                db.execute("INSERT OR REPLACE INTO rooms VALUES (?, ?, ?, ?, ?)", row)

    def prune(self) -> None:
        """Delete expired rooms, including those of servers that no longer run."""
        self._db.execute("DELETE FROM rooms WHERE expires <= ?", (time.time(),))


def _encode(record: RoomRecord) -> str:
    standings = [
        {"name": name, "fingerprint": fingerprint, "score": score, "rounds": rounds, "challenges": [*done]}
        for (name, fingerprint), (score, rounds, done) in record.totals.items()
    ]
    return json.dumps(
        {
            "name": record.name,
            "game": record.game,
            "bots": record.bots,
            "opener": record.opener or "",
            "occupied": record.occupied,
            "standings": standings,
        }
    )


def _decode(room: dict[str, Any], used_at: float) -> RoomRecord:
    totals = {
        (clean_name(row.get("name")), field(row, "fingerprint", "")): Total(
            field(row, "score", 0.0), field(row, "rounds", 0), frozenset(map(str, row.get("challenges")))
        )
        for row in room.get("standings", ())
    }
    name, game, bots = clean_name(field(room, "name", "")), field(room, "game", ""), field(room, "bots", -1)
    opener, occupied = field(room, "opener", "") or None, field(room, "occupied", False)
    return RoomRecord(name, game, bots, opener, totals, occupied, used_at)
