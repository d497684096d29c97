import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.real_server import MAX_WAIT, eventually
from udpgame.storage.batch import Batch, Entry
from udpgame.storage.scorekeeper import Scorekeeper
from udpgame.storage.scores import ScoreTable, Standing, read_standings
from udpgame.storage.trouble import ScoresError

SAMPLE = Path(__file__).parent / "samples" / "scores-v1.sqlite3"
THEN = "2026-01-02T03:04:05+00:00"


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
        eventually(lambda: "is locked" in caplog.text)
        assert names(keeper) == []
    eventually(lambda: names(keeper) == ["ann"])
    assert caplog.text.count("locked;") == 1


def test_pruning_drops_the_lowest_of_one_game(path):
    with closing(ScoreTable(path)) as table:
        results = [Entry(game, f"p{n}", n, "c", THEN) for game in ("grid", "maze") for n in range(3)]
        table.store([Batch("run", 1, results)])
        table.prune(["grid"], keep=2)
        table.store([Batch("run", 2, [Entry("maze", "p0", 9, "c", THEN)])])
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
