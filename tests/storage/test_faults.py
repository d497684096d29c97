"""Whatever happens to the score file, a result that was saved reaches it exactly once."""

import errno
import shutil
import sqlite3
import threading
import time
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import pytest

from tests.real_server import MAX_WAIT, eventually
from tests.storage.faults import SAMPLES, between_batches, damage, locked, results
from tests.storage.stored_rooms import read_rooms
from tests.storage.test_rooms import DEN, sql
from udpgame.storage import scorekeeper
from udpgame.storage.batch import Batch, Entry
from udpgame.storage.database import Database
from udpgame.storage.pending import PendingFile
from udpgame.storage.scores import ScoreTable, check_file, read_standings
from udpgame.storage.trouble import Cause, ScoresError, diagnose


def save(keeper, *names):
    for name in names:
        keeper.add("grid", name, 1)
    eventually(lambda: keeper.saved == keeper.submitted)


def stored(keeper, *names):
    save(keeper, *names)
    eventually(lambda: not keeper.trouble and not keeper.counts.pending)


def open_den(keeper):
    keeper.store_room(DEN.name, replace(DEN, used_at=time.monotonic()))


def restore(backup, path):
    with closing(sqlite3.connect(backup)) as source, closing(sqlite3.connect(path)) as target:
        source.backup(target)


REPLACEMENTS = {
    "deleted": lambda backup, path: path.unlink(),
    "moved over": Path.rename,
    "copied over": shutil.copy,
    "restored": restore,
}


@pytest.mark.parametrize("how", REPLACEMENTS)
def test_two_servers_follow_a_file_that_is_replaced_and_give_it_their_rooms(path, keep, how, caplog):
    backup = Path(shutil.copy(SAMPLES / "scores-v1.sqlite3", path.with_name("backup")))
    keepers = [keep(port=1), keep(port=2)]
    for keeper in keepers:
        open_den(keeper)
        stored(keeper, "before")
    with between_batches(path):
        REPLACEMENTS[how](backup, path)
    for keeper in keepers:
        stored(keeper, "after")
        keeper.close(MAX_WAIT)
    assert results(path) == {"after": 2} | ({} if how == "deleted" else {"ann": 2, "李": 1})
    assert [len(read_rooms(path, port)) for port in (1, 2)] == [1, 1]
    assert [keeper.counts.replacements for keeper in keepers] == [1, 1]
    assert caplog.text.count("was deleted, replaced or restored") == 2


def test_a_file_that_is_replaced_during_a_write_is_not_corrupted(path, keep, monkeypatch):
    backups = [Path(shutil.copy(SAMPLES / "scores-v1.sqlite3", path.with_name("backup")))]
    keeper, store = keep(), ScoreTable.store

    def interrupted(table, batches):
        added = store(table, batches)
        if added and backups:
            backups.pop().rename(path)
        return added

    monkeypatch.setattr(ScoreTable, "store", interrupted)
    stored(keeper, "bob")
    check_file(path)
    assert results(path) == {"ann": 2, "李": 1, "bob": 1}


def test_between_batches_the_main_file_holds_everything(path, keep):
    stored(keep(), "ann")
    with between_batches(path):
        copy = Path(shutil.copy(path, path.with_name("copy")))
    assert results(copy) == {"ann": 1}


def test_idle_servers_leave_the_file_alone(path, keep):
    stored(keep(), "ann")
    database = Database(path, ["grid"], PendingFile(path.parent / "pending", "run"), "run", list)
    eventually(lambda: not database.changed or refresh(database))


def refresh(database):
    with suppress(BlockingIOError):
        database.store(None, True, list)


def test_what_a_locked_file_refuses_is_taken_in_once_by_the_next_start(path, keep):
    keeper = keep()
    with locked(path):
        open_den(keeper)
        save(keeper, *["ann"] * 200)
        keeper.close(MAX_WAIT)
        assert (keeper.trouble.cause, keeper.counts.pending, results(path)) == (Cause.LOCKED, 200, {})
        still_locked = keep()
        assert ([room.name for room in still_locked.rooms], still_locked.counts.pending) == ([DEN.name], 200)
        still_locked.close(MAX_WAIT)
    [file] = keeper.pending_folder.iterdir()
    content = file.read_bytes()
    for _ in range(2):  # As if the first had been killed between its commit and deleting the file.
        file.write_bytes(content)
        keeper = keep()
        keeper.close(MAX_WAIT)
        assert (results(path), len(keeper.rooms), file.exists()) == ({"ann": 200}, 1, False)


def test_a_running_servers_pending_file_is_left_to_it_until_it_ends(path, keep):
    theirs = PendingFile(path.parent / "pending", "theirs")
    theirs.append(Batch("theirs", 1, [Entry("grid", "bob", 1, "", "")]))
    stored(keep(), "ann")
    assert results(path) == {"ann": 1}
    theirs.close()
    eventually(lambda: not theirs.path.exists())
    assert results(path) == {"ann": 1, "bob": 1}


@pytest.mark.parametrize(
    "saved_as",
    [
        bytes,
        lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n\r\n"),
        bytes.strip,
        lambda text: text + b'{"ver',
    ],
)
def test_the_stored_sample_of_a_pending_file_is_taken_in(path, keep, saved_as):
    (folder := path.parent / "pending").mkdir()
    (folder / "sample.jsonl").write_bytes(saved_as((SAMPLES / "pending-v1.jsonl").read_bytes()))
    assert [replace(room, used_at=0) for room in keep(port=1).rooms] == [DEN]
    assert [(row.name, row.score) for row in read_standings(path)] == [("李", 3), ("ann", 0.2)]
    assert not list(folder.iterdir())


@pytest.mark.parametrize(
    ("good", "bad"),
    [('"version": 1', '"version": 2'), ("3,", '"3",'), ("3,", "NaN,"), ("李", "\\ud800"), ("{", "[")],
)
def test_a_bad_line_of_a_pending_file_is_kept_and_holds_up_nothing(path, keep, good, bad, caplog):
    (folder := path.parent / "pending").mkdir()
    text = (SAMPLES / "pending-v1.jsonl").read_text("utf-8").replace(good, bad, 1)
    (folder / "sample.jsonl").write_text(text, "utf-8")
    assert not keep().trouble
    assert [row.name for row in read_standings(path)] == ["ann"]
    assert (folder / "sample.rejected").read_text("utf-8") == text
    assert "1 lines of" in caplog.text


def test_damage_past_the_header_fails_the_start(path, keep):
    damage(path)
    before = path.read_bytes()
    with pytest.raises(ScoresError, match=r"is damaged.*restore a backup"):
        keep()
    assert path.read_bytes() == before


@pytest.mark.parametrize("when", ["before the start", "while serving"])
def test_results_outlast_a_damaged_file(path, keep, when):
    if when == "before the start":
        damage(path)
    keeper = keep(strict=False)
    with between_batches(path):
        damage(path)
    save(keeper, "bob")
    eventually(lambda: keeper.trouble and keeper.trouble.cause is Cause.DAMAGED)
    with between_batches(path):
        path.rename(path.with_name("damaged"))
    stored(keeper, "bob")
    assert results(path) == {"bob": 2}


@pytest.fixture
def full_disk(monkeypatch):
    """Nothing can be written while this event is set."""
    full = threading.Event()

    def unless_full(write):
        def attempt(*arguments):
            if full.is_set():
                raise OSError(errno.ENOSPC, "No space left on device")
            return write(*arguments)

        return attempt

    monkeypatch.setattr(ScoreTable, "store", unless_full(ScoreTable.store))
    monkeypatch.setattr(PendingFile, "append", unless_full(PendingFile.append))
    return full


def test_on_a_full_disk_a_bounded_number_wait_and_the_rest_are_logged(
    path, keep, full_disk, caplog, monkeypatch
):
    monkeypatch.setattr(scorekeeper, "BACKLOG", 2)
    keeper = keep()
    full_disk.set()
    for name in ("ann", "bob", "cy"):
        keeper.add("grid", name, 7)
    eventually(lambda: "is full; free some space" in caplog.text)
    assert "lost: grid, cy, 7" in caplog.text
    assert (keeper.saved, keeper.counts.lost, len(keeper.unsaved)) == (0, 1, 2)
    full_disk.clear()
    stored(keeper)
    assert results(path) == {"ann": 1, "bob": 1}


def test_what_cannot_be_written_anywhere_is_logged_in_one_record(keep, full_disk, caplog):
    keeper = keep()
    full_disk.set()
    for number in range(200):
        keeper.add("grid", f"p{number}", 7)
    keeper.close(MAX_WAIT)
    assert caplog.messages[-1].count("\ngrid, p") == 200


def test_a_disk_that_hangs_is_trouble(keep, monkeypatch):
    keeper, unstuck, store = keep(), threading.Event(), ScoreTable.store
    monkeypatch.setattr(scorekeeper, "STUCK_SECONDS", 0.01)
    monkeypatch.setattr(ScoreTable, "store", lambda *job: unstuck.wait(MAX_WAIT) and store(*job))
    keeper.add("grid", "ann", 1)
    assert eventually(lambda: keeper.trouble).cause is Cause.SLOW
    unstuck.set()
    stored(keeper)


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("PRAGMA max_page_count = 1", Cause.FULL),
        ("PRAGMA query_only = 1", Cause.UNWRITABLE),
        ("DROP TABLE t", Cause.DAMAGED),
    ],
)
def test_sqlites_errors_are_told_apart(path, statement, cause):
    sql(path, "CREATE TABLE t (x)")
    with closing(sqlite3.connect(path)) as db, pytest.raises(sqlite3.Error) as raised:
        db.executescript(f"{statement}; INSERT INTO t VALUES (zeroblob(99999))")
    assert diagnose(raised.value, path).cause is cause
