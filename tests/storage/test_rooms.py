import shutil
import sqlite3
import time
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import pytest

from tests.real_server import MAX_WAIT, eventually
from tests.storage.stored_rooms import read_rooms
from udpgame.server.events import RoomRecord
from udpgame.server.tally import Total
from udpgame.storage.scorekeeper import Scorekeeper
from udpgame.storage.scores import read_standings
from udpgame.storage.trouble import ScoresError

SAMPLES = Path(__file__).parent / "samples"
TOTALS = {("ada", "ab12"): Total(5, 2), ("ada", ""): Total(0.5, 2, frozenset({"challenge 1", "challenge 2"}))}
DEN = RoomRecord("Café", "maze", 3, "192.0.2.1", TOTALS, False, 0)


@contextmanager
def keeping(path, port=1, seconds=100):
    keeper = Scorekeeper(path, ["grid"], port, seconds)
    try:
        yield keeper
    finally:
        keeper.close(MAX_WAIT)


def store(keeper, age=0, **changes):
    record = replace(DEN, used_at=time.monotonic() - age, **changes)
    keeper.store_room(record.name, record)


def stored(path, port=1):
    return [replace(record, used_at=0) for record in read_rooms(path, port)]


def sql(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(statement).fetchall()


def test_a_released_score_file_gains_rooms_and_keeps_its_scores_and_version(path):
    shutil.copy(SAMPLES / "scores-v1.sqlite3", path)
    before = read_standings(path)
    with keeping(path) as keeper:
        assert keeper.rooms == []
        store(keeper)
    assert stored(path) == [DEN]
    assert read_standings(path) == before != []
    assert sql(path, "PRAGMA user_version") == [(1,)]


def test_the_stored_sample_of_rooms_is_read(path):
    shutil.copy(SAMPLES / "rooms-v1.sqlite3", path)
    assert stored(path) == [DEN]


def test_rooms_belong_to_a_port_and_keep_their_age(path):
    with keeping(path) as first, keeping(path, port=2) as second:
        store(first, age=50)
        store(first, age=150, name="expired")
        store(first, name="forgotten")
        first.store_room("FORGOTTEN", None)
        store(second, age=150, name="occupied", occupied=True)
    [den] = read_rooms(path, 1)
    assert 50 <= time.monotonic() - den.used_at < 100
    assert [room.name for room in stored(path, port=2)] == ["occupied"]
    with keeping(path, port=3) as third:
        third.add("grid", "ada", 1)
    assert sql(path, "SELECT key FROM rooms ORDER BY key") == [("café",), ("occupied",)]


def test_a_locked_file_is_still_read_and_changes_wait_for_it(path):
    with keeping(path) as keeper:
        store(keeper)
    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        with keeping(path) as keeper:
            assert len(keeper.rooms) == 1
            store(keeper, bots=7)
            other.execute("ROLLBACK")
            eventually(lambda: stored(path)[0].bots == 7)


@pytest.mark.parametrize("damage", ["{", "[]", '{"name": "x", "standings": [1]}', '{"name": "\\u001b"}'])
def test_a_damaged_room_is_left_out_and_logged(path, damage, caplog):
    with keeping(path) as keeper:
        store(keeper)
        store(keeper, name="x")
    sql(path, f"UPDATE rooms SET room = '{damage}' WHERE key = 'x'")
    assert stored(path) == [DEN]
    assert "'x' is damaged" in caplog.text


def test_rooms_of_a_later_version_are_refused(path):
    with keeping(path):
        pass
    sql(path, "UPDATE versions SET version = 2")
    with pytest.raises(ScoresError, match="rooms of version 2; upgrade"):
        Scorekeeper(path, [])
