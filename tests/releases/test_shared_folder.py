"""A released server and today's use one data folder, each after the other has written in it."""

import sys

import pytest

from tests.daemon.players import Player
from tests.releases.versions import TODAY
from tests.storage.stored_rooms import read_rooms
from udpgame.storage.scores import FILE_NAME, read_standings


@pytest.mark.skipif(sys.version_info >= (3, 15), reason="the server of 0.1.0 cannot use this sqlite3")
def test_the_release_still_opens_a_file_that_holds_rooms(release, tmp_path):
    ports = {}
    for name, version in {"before": release, "today": TODAY, "after": release}.items():
        with version.serve("--data-dir", tmp_path) as ports[name]:
            Player(ports[name], name=name, room="den").leave()
    assert {row.name for row in read_standings(tmp_path / FILE_NAME)} == set(ports)
    [den] = read_rooms(tmp_path / FILE_NAME, ports["today"])
    assert list(den.totals) == [("today", "")]
