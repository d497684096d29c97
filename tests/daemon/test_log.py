import logging

import pytest

from tests.real_server import MAX_WAIT
from udpgame.daemon import log as logs
from udpgame.daemon.log import log, logging_to


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(logs, "WINDOW_SECONDS", 1e12)
    monkeypatch.setattr(logging, "raiseExceptions", True)
    return tmp_path / "folder" / "server.log"


def test_a_flood_is_dropped_and_counted_and_hides_no_other_message(path):
    with logging_to(path, lambda: MAX_WAIT):
        for number in range(1000):
            log.info("join %s", number)
        log.error("the disk is full")
    *joins, disk, count = path.read_text().splitlines()
    assert len(joins) == logs.LINES_PER_WINDOW
    assert disk.endswith("ERROR the disk is full")
    assert count.endswith(f"{1000 - logs.LINES_PER_WINDOW} lines came too fast and were left out")


def test_no_text_controls_a_terminal_or_forges_a_line(path, monkeypatch):
    # Keep the raw text from the handlers of pytest, whose workers cannot report a surrogate.
    monkeypatch.setattr(log, "propagate", False)
    with logging_to(path, lambda: MAX_WAIT):
        log.error("failed", exc_info=ValueError("\x1b[2J\u202e\udc80\n2030-01-01 INFO stopped"))
    assert path.read_text().splitlines()[1:] == ["    ValueError: ?[2J??", "    2030-01-01 INFO stopped"]


def test_the_log_is_rotated_and_bounded(path, monkeypatch):
    monkeypatch.setattr(logs, "FILE_BYTES", 200)
    with logging_to(path, lambda: MAX_WAIT):
        for number in range(40):
            log.info("line %s", number)
    sizes = [file.stat().st_size for file in path.parent.iterdir()]
    assert len(sizes) == 1 + logs.OLD_FILES
    assert max(sizes) <= 200
    assert path.read_text().endswith("line 39\n")
