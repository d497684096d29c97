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

from udpgame.protocol.room_state import MAX_WINS
from udpgame.protocol.text import MAX_NAME, clean_stored_name, printable
from udpgame.protocol.wire import Rejected, decode_untrusted_json, field
from udpgame.server.events import RoomRecord
from udpgame.server.tally import Key, Total
from udpgame.storage.batch import RoomRow

VERSION = 1
LONGEST_LABEL = MAX_NAME + len(" (99999)")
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
        {"name": name, "fingerprint": fingerprint, **total._asdict(), "challenges": [*total.challenges]}
        for (name, fingerprint), total in record.totals.items()
    ]
    return json.dumps(
        {
            "name": record.name,
            "game": record.game,
            "bots": record.bots,
            "opener": record.opener or "",
            "occupied": record.occupied,
            "standings": standings,
            "host": record.host or [],
            "password": record.password,
            "admitted": record.admitted,
            "wins_needed": record.wins_needed,
            "rounds_played": record.rounds_played,
            "last_winner": record.last_winner,
        }
    )


def _decode(room: dict[str, Any], used_at: float) -> RoomRecord:
    totals = {
        _decode_key(row.get("name"), field(row, "fingerprint", "")): Total(
            field(row, "score", 0.0),
            field(row, "rounds", 0),
            frozenset(map(str, row.get("challenges"))),
            field(row, "wins", 0),
            printable(field(row, "label", ""))[:LONGEST_LABEL],
        )
        for row in room.get("standings", ())
    }
    return RoomRecord(
        name=clean_stored_name(field(room, "name", "")),
        game=field(room, "game", ""),
        bots=field(room, "bots", -1),
        opener=field(room, "opener", "") or None,
        totals=totals,
        occupied=field(room, "occupied", False),
        used_at=used_at,
        host=_decode_key(*room["host"]) if room.get("host") else None,
        password=field(room, "password", ""),
        admitted=tuple(_decode_key(*key) for key in room.get("admitted", ())),
        wins_needed=min(max(field(room, "wins_needed", 0), 0), MAX_WINS),
        rounds_played=field(room, "rounds_played", 0),
        last_winner=printable(field(room, "last_winner", ""))[:LONGEST_LABEL],
    )


def _decode_key(name: str, fingerprint: str) -> Key:
    return clean_stored_name(name), str(fingerprint)
