"""Named rooms, in the same SQLite file as the scores. A room belongs to the server on one UDP port.

These tables have a version of their own, and the file's `user_version` stays as it is. So a release that
stores no rooms can go on sharing the file.
"""

import json
import logging
import sqlite3
import time
from collections.abc import Iterable
from typing import Any

from udpgame.protocol.text import clean_name
from udpgame.protocol.wire import Rejected, decode_untrusted_json, field
from udpgame.server.events import RoomRecord
from udpgame.server.tally import Total
from udpgame.storage.batch import RoomRow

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


def read(db: sqlite3.Connection, port: int) -> list[RoomRow]:
    query = "SELECT key, CAST(room AS BLOB), used, expires FROM rooms WHERE port = ?"
    rows = db.execute(query, (port,)) if _version(db) == VERSION else ()
    return [RoomRow(port, key, room.decode(errors="replace"), *times) for key, room, *times in rows]


def write(db: sqlite3.Connection, rows: Iterable[RoomRow]) -> None:
    for row in rows:
        if row.room:
            db.execute("INSERT OR REPLACE INTO rooms VALUES (?, ?, ?, ?, ?)", row)
        else:
            db.execute("DELETE FROM rooms WHERE port = ? AND key = ?", (row.port, row.key))


def prune(db: sqlite3.Connection) -> None:
    """Delete expired rooms, including those of servers that no longer run."""
    db.execute("DELETE FROM rooms WHERE expires <= ?", (time.time(),))


def to_row(port: int, key: str, record: RoomRecord | None, keep_seconds: float) -> RoomRow:
    """A record's `used_at` is on the monotonic clock, which a reboot resets, so the file has Unix time."""
    if record is None:
        return RoomRow(port, key)
    used = record.used_at + time.time() - time.monotonic()
    expires = used + keep_seconds + (ABANDONED_SECONDS if record.occupied else 0)
    return RoomRow(port, key, _encode(record), used, expires)


def to_records(rows: Iterable[RoomRow]) -> list[RoomRecord]:
    """The rooms that have not expired. Of several rows for one room, the last counts."""
    records, now, offset = [], time.time(), time.time() - time.monotonic()
    for row in {row.key: row for row in rows}.values():
        try:
            if row.expires > now:
                records.append(_decode(decode_untrusted_json(row.room.encode()), min(row.used, now) - offset))
        except (Rejected, ValueError, TypeError, AttributeError):
            log.error("the stored room %r is damaged, and is left out", row.key)
    return records


def _version(db: sqlite3.Connection) -> int:
    """0 if the file has no rooms yet."""
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'versions'").fetchone():
        return 0
    return int(db.execute("SELECT total(version) FROM versions WHERE part = 'rooms'").fetchone()[0])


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
