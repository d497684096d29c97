"""What players and the operator are told when storage is slow or in trouble."""

import re
import shutil
import subprocess
from types import SimpleNamespace

import pytest

from tests.checkout import ROOT
from tests.daemon.players import Player, status_of
from tests.daemon.test_services import scrape
from tests.ports import reserve_port
from tests.real_server import eventually, real_server
from tests.storage.faults import between_batches, damage, locked, results
from tests.storage.stored_rooms import read_rooms
from udpgame.cli.main import main as udpgame
from udpgame.daemon.output_commit import MAX_WAIT_SECONDS, OutputCommit
from udpgame.protocol.wire import Kind
from udpgame.server.events import Scored
from udpgame.storage.folders import data_folder
from udpgame.storage.scores import FILE_NAME


def datagram(kind, connection):
    return bytes([kind]) + connection.to_bytes(4), None


class Driver:
    def __init__(self):
        self.storage = SimpleNamespace(submitted=0, saved=0)
        self.commit = OutputCommit(self.storage)

    def turn(self, now, scored=(), *outbox):
        """One turn of the loop. Returns what it sends."""
        events, outbox = [Scored("grid", "main", "ann", 1, "") for _ in scored], list(outbox)
        for _ in range(2):
            self.commit.withhold(events, outbox, now)
        self.storage.submitted += len(events)
        self.commit.release(outbox, now)
        return outbox


def test_stuck_storage_is_waited_for_once_and_reported(caplog):
    driver, goodbye = Driver(), datagram(Kind.GOODBYE, 1)
    assert driver.turn(0, [1], goodbye) == driver.turn(MAX_WAIT_SECONDS - 0.01) == []
    assert driver.turn(MAX_WAIT_SECONDS) == driver.turn(1, [1], goodbye) == [goodbye]
    assert driver.commit.told_unsaved == caplog.text.count("storage is stuck") == 2
    driver.storage.saved = 2
    assert driver.turn(2, [1], goodbye) == []


def test_a_score_that_was_told_survives_kill_9_even_with_the_database_locked():
    path = data_folder() / FILE_NAME
    with real_server(port=reserve_port()) as server, locked(path):
        Player(server.port, name="ann", room="den").leave()
        # On a machine so busy that the wait ran out, the server must have said so.
        late = status_of(server.port)["storage"]["results_told_unsaved"]
        assert late or any(b'"ann"' in file.read_bytes() for file in data_folder().glob("pending/*"))
        eventually(lambda: status_of(server.port)["storage"]["results_pending"])
        server.process.kill()
    with real_server(port=server.port):
        assert results(path) == {"ann": 1}
        assert list(read_rooms(path, server.port)[0].totals) == [("ann", "")]


def test_status_metrics_scores_and_stop_name_the_trouble_and_its_cure(capsys):
    path, advice = data_folder() / FILE_NAME, "is damaged, or is not a score table; restore a backup"
    with real_server("--metrics-port", 0) as server:
        assert udpgame(["status", str(server.port)]) == 0
        assert "storage:    ok\n" in capsys.readouterr().out
        with between_batches(path):
            damage(path)
        Player(server.port, name="bob").leave()
        eventually(lambda: advice in server.log and status_of(server.port)["storage"]["results_pending"])
        metrics = scrape(server.services["metrics"])
        troubles = [
            key[1:] for key, value in metrics.items() if key[0] == "udpgame_storage_trouble" and value
        ]
        assert ([set(labels) for labels in troubles], metrics["udpgame_results_pending",]) == (
            [{"scores", "damaged"}],
            1,
        )
        for words, status in ((["status", server.port], 0), (["scores"], 1), (["stop", server.port], 0)):
            assert udpgame([*map(str, words)]) == status
            assert advice in "".join(capsys.readouterr())
    path.unlink()
    assert udpgame(["scores"]) == 0
    assert "Not listed: 1 results" in capsys.readouterr().err


def test_stop_fails_if_a_result_is_lost(capsys):
    with real_server() as server, locked(data_folder() / FILE_NAME):
        (data_folder() / "pending").touch()
        Player(server.port, name="ann").leave()
        assert udpgame(["stop", str(server.port)]) == 1
    assert "1 results were not stored" in capsys.readouterr().err
    assert "grid, ann, 0" in server.log


@pytest.mark.skipif(not shutil.which("sqlite3"), reason="needs the sqlite3 program")
def test_the_manuals_backup_and_restore_work_on_a_running_server():
    path, page = data_folder() / FILE_NAME, (ROOT / "docs" / "storage.md").read_text("utf-8")
    backup, restore = (re.search(rf'sqlite3 .*"\.{word} .*"', page)[0] for word in ("backup", "restore"))
    with real_server() as server:
        for name, command in (("ann", backup), ("bob", restore), ("cy", "true")):
            Player(server.port, name=name).leave()
            eventually(lambda name=name: name in results(path))
            subprocess.run(command, shell=True, cwd=path.parent, check=True)
        assert results(path) == {"ann": 1, "cy": 1}
        assert status_of(server.port)["storage"]["database_replacements"] == 1
