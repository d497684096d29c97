import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.real_server import MAX_WAIT, eventually
from udpgame.storage import scorekeeper, scores
from udpgame.storage.scorekeeper import Scorekeeper
from udpgame.storage.scores import Entry, ScoresError, ScoreTable, Standing, read_standings

SAMPLE = Path(__file__).parent / "samples" / "scores-v1.sqlite3"
THEN = "2026-01-02T03:04:05+00:00"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "50% of #1?.sqlite3"


@pytest.fixture
def keep(path, monkeypatch):
    monkeypatch.setattr(scorekeeper, "REFRESH_SECONDS", 0.02)
    monkeypatch.setattr(scorekeeper, "RETRY_SECONDS", 0.01)
    monkeypatch.setattr(scores, "BUSY_SECONDS", 0.01)
    keepers = []
    yield lambda: keepers.append(Scorekeeper(path, ["grid", "maze"])) or keepers[-1]
    for keeper in keepers:
        keeper.close(MAX_WAIT)


def names(keeper):
    return [row["name"] for row in keeper.best("grid")]


def test_the_stored_sample_is_read_and_can_be_added_to(path, keep):
    shutil.copy(SAMPLE, path)
    assert read_standings(path) == [
        Standing("grid", "ann", 5, 2, 2, {}, THEN),
        Standing("grid", "李", 3, 3, 1, {}, THEN),
        Standing("maze", "ann", 0.5, None, 0, {"challenge 1": 0.2, "challenge 2": 0.3}, THEN),
    ]
    keeper = keep()
    keeper.add("grid", "bob", 4)
    eventually(lambda: names(keeper) == ["ann", "bob", "李"])


def test_a_name_has_its_best_result_and_each_challenge_once(path, keep):
    keeper, name = keep(), "'); DROP TABLE x; --"
    for score in (-3, -1, -2, float("nan"), 10**30):
        keeper.add("grid", name, score)
    for points, challenge in ((0.1, "a"), (0.2, "b"), (0.2, "b")):
        keeper.add("maze", name, points, challenge)
    keeper.close(MAX_WAIT)
    assert [standing[:-1] for standing in read_standings(path)] == [
        ("grid", name, -1, -2, 3, {}),
        ("maze", name, 0.3, None, 0, {"a": 0.1, "b": 0.2}),
    ]


def test_two_servers_share_a_file_and_see_each_others_scores(path, keep):
    keepers = {"ann": keep(), "bob": keep()}
    for score in range(200):
        for name, keeper in keepers.items():
            keeper.add("grid", name, score + (name == "bob"))
    best = [{"name": "bob", "score": 200}, {"name": "ann", "score": 199}]
    eventually(lambda: all(keeper.best("grid") == best for keeper in keepers.values()))
    assert [standing.results for standing in read_standings(path)] == [200, 200]


def test_a_locked_database_is_logged_once_and_loses_nothing(path, keep, caplog):
    ScoreTable(path).close()
    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        keeper = keep()
        keeper.add("grid", "ann", 1)
        eventually(lambda: "database is locked" in caplog.text)
        assert names(keeper) == []
    eventually(lambda: names(keeper) == ["ann"])
    assert caplog.text.count("locked;") == 1


def test_on_a_full_disk_a_bounded_number_wait_and_the_rest_are_logged(keep, caplog, monkeypatch):
    def full(self, entries):
        raise sqlite3.OperationalError("database or disk is full")

    monkeypatch.setattr(scorekeeper, "BACKLOG", 2)
    keeper = keep()
    with monkeypatch.context() as disk:
        disk.setattr(ScoreTable, "add", full)
        for name in ("ann", "bob", "cy"):
            keeper.add("grid", name, 7)
        eventually(lambda: "disk is full" in caplog.text)
    assert "lost: grid, cy, 7" in caplog.text
    eventually(lambda: names(keeper) == ["ann", "bob"])


def test_pruning_drops_the_lowest_of_one_game(path):
    with closing(ScoreTable(path)) as table:
        table.add(Entry(game, f"p{n}", n, "c", THEN) for game in ("grid", "maze") for n in range(3))
        table.prune("grid", keep=2)
        table.add([Entry("maze", "p0", 9, "c", THEN)])
        assert [table.best(game, 9) for game in ("grid", "maze")] == [
            [("p2", 2), ("p1", 1)],
            [("p2", 2), ("p1", 1), ("p0", 0)],
        ]


@pytest.mark.parametrize(
    ("change", "words"),
    [("user_version = 2", "version 2; upgrade"), ("application_id = 0", "another program")],
)
def test_a_file_that_is_not_ours_is_named_and_left_alone(path, change, words):
    shutil.copy(SAMPLE, path)
    with closing(sqlite3.connect(path)) as db:
        db.executescript(f"PRAGMA {change}; PRAGMA journal_mode = DELETE")
    before = path.read_bytes()
    for use in (read_standings, lambda path: Scorekeeper(path, [])):
        with pytest.raises(ScoresError, match=words):
            use(path)
    assert path.read_bytes() == before
